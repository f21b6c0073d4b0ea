import { expect, test } from 'vitest';
import { SeenEntries } from './seen-entries.ts';

/** Each read is of `text@milliseconds`. Returns what was new in each. */
function newIn(...reads: string[]) {
  const seen = new SeenEntries();
  return reads.map((read) => {
    const isNew = seen.nextRead();
    const lines = read.split(' ').filter((line) => {
      const [event, at] = line.split('@');
      return isNew({ event, timestamp: at && new Date(Number(at)).toISOString() });
    });
    return lines.join(' ');
  });
}

test('the stored log adds only what the pod’s lacked, though its times differ', () => {
  expect(newIn('pod@0 a@11 a@12', 'pod@0 a@11 a@12', 'a@10 a@13 a@14 end@15')).toEqual([
    'pod@0 a@11 a@12',
    '',
    'a@14 end@15',
  ]);
});

test('a repeated line is new after the log has lost its beginning', () => {
  expect(newIn('a@1000 a@2000', 'a@2000 a@3000', 'a@1000 a@2000 a@3000')).toEqual([
    'a@1000 a@2000',
    'a@3000',
    '',
  ]);
});

test('what fell between two reads comes with the stored log', () => {
  expect(newIn('a@1000', 'c@3000', 'a@1000 b@2000 c@3000').at(-1)).toBe('b@2000');
});

test('lines with no time are counted', () => {
  expect(newIn('a', 'a a')).toEqual(['a', 'a']);
});
