import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Checkpoint, describeSource } from './checkpoint.ts';

const files = ['a.test.ts', 'b.test.ts'].map((path) => ({ suite: 'unit', path }));
const resultOf = (file, failures = []) => ({ ...file, passed: 1, failures, seconds: 1, endedAt: 0 });

/** A checkout on which both files have passed. */
async function passedCheckout() {
  const folder = mkdtempSync(join(tmpdir(), 'plenum-checkpoint-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const cwd = join(folder, 'checkout');
  mkdirSync(cwd);
  const write = (path, text) => writeFileSync(join(cwd, path), text);
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd });
  for (const path of ['a.test.ts', 'b.test.ts', 'source.ts']) write(path, 'first');
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'First');

  const open = async (variant = 'usual') =>
    new Checkpoint(join(folder, 'runs'), await describeSource(cwd), variant);
  const first = await open();
  for (const file of files) first.record(resultOf(file));
  const passed = async (variant?) => (await open(variant)).passed(files).map(({ path }) => path);
  return { cwd, write, git, open, passed };
}

test('a pass counts for a later run of the same variant, until the file fails', async () => {
  const { open, passed } = await passedCheckout();
  expect(await passed()).toEqual(['a.test.ts', 'b.test.ts']);
  expect(await passed('fewer cases')).toEqual([]);
  (await open()).record(resultOf(files[0], ['It broke.']));
  expect(await passed()).toEqual(['b.test.ts']);
});

test('a changed test file runs again, alone', async () => {
  const { write, git, passed } = await passedCheckout();
  write('a.test.ts', 'second');
  expect(await passed()).toEqual(['b.test.ts']);
  git('commit', '-qam', 'Second');
  expect(await passed()).toEqual(['b.test.ts']);
});

test.for(
  Object.entries({
    'an edit': ({ write }) => write('source.ts', 'second'),
    'a new file': ({ write }) => write('other.ts', ''),
    'a deleted file': ({ cwd }) => rmSync(join(cwd, 'source.ts')),
    'a commit that the files do not show': ({ write, git }) => {
      write('source.ts', 'second');
      git('commit', '-qam', 'Second');
      write('source.ts', 'first');
    },
  }),
)('after %s, every file runs again', async ([, change]) => {
  const checkout = await passedCheckout();
  change(checkout);
  expect(await checkout.passed()).toEqual([]);
});
