import { expect, test } from 'vitest';
import { checkListing, maxFiles } from './listing-checks.ts';
import { dagFileReasons } from './reasons.ts';

const file = (path) => ({ path, size: 1, executable: false, fingerprint: path });
const check = (paths, links = {}) => {
  const listing = {
    files: paths.map(file),
    links: Object.entries(links).map(([path, target]) => ({ path, target })),
  };
  return () => checkListing(listing, 2 ** 30);
};
const refusal = (reason, words) =>
  expect.objectContaining({ reason: dagFileReasons[reason], message: expect.stringContaining(words) });

test.each([
  '../a.py',
  'a/../../b',
  '/etc/a',
  'a//b',
  './a',
  'a/',
  '',
  'a\0b',
  'a\ufffd',
  'a\ud800',
  'é'.repeat(128),
])('the path %j is refused by name', (path) =>
  expect(check([path])).toThrow(refusal('UnsafePath', JSON.stringify(path))),
);

test('unusual names that stay inside are accepted', () => {
  expect(check(['..a', 'a..', 'a\\b', '-rf', 'new\nline', '日本語/🙂.py'])).not.toThrow();
});

test("a path can't be a folder and also a file or link", () => {
  expect(check(['a/b', 'a'])).toThrow(refusal('UnsafePath', '"a" names two things'));
  expect(check(['a/b'], { a: 'c' })).toThrow(refusal('UnsafePath', '"a" names two things'));
});

test.each([
  [{ l: '/etc/passwd' }],
  [{ l: '..' }],
  [{ l: 'a/../../dags/a' }],
  [{ l: 'here/..', here: '.' }],
  [{ l: 'a/b/up/../x', 'a/b/up': '../..' }],
  [{ l: 'm', m: 'l' }],
  [{ l: '' }],
])('the links %j are refused by name', (links) => {
  expect(check([], links)).toThrow(refusal('UnsafePath', 'The link "l"'));
});

test('links may climb, chain and dangle inside the folder', () => {
  expect(check(['lib/a.py'], { 'x/y/a.py': '../../lib/a.py', b: 'x/y/a.py', c: 'absent' })).not.toThrow();
});

test('the number of files has a stated limit', () => {
  const paths = Array.from({ length: maxFiles + 1 }, (_, n) => String(n));
  expect(check(paths)).toThrow(refusal('SourceTooLarge', '100000 files'));
  expect(check(paths.slice(1))).not.toThrow();
});
