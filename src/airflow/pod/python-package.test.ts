import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readPythonPackage } from './python-package.ts';

async function packageOf(files: Record<string, string>) {
  const folder = await mkdtemp(join(tmpdir(), 'plenum-python-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  return readPythonPackage(folder);
}

test('subpackages keep their folders, and bytecode stays out', async () => {
  const { data, items } = await packageOf({
    '__init__.py': 'a',
    'task/__init__.py': 'b',
    'task/__pycache__/x.pyc': 'c',
  });
  expect(items.map(({ key, path }) => [path, data[key]])).toEqual([
    ['__init__.py', 'a'],
    ['task/__init__.py', 'b'],
  ]);
});

test('the digest follows the files’ text and their paths', async () => {
  const versions = [{ 'a.py': 'x' }, { 'a.py': 'x' }, { 'a.py': 'y' }, { 'task/a.py': 'x' }];
  const [first, again, ...others] = await Promise.all(
    versions.map(async (files) => (await packageOf(files)).digest),
  );
  expect(again).toBe(first);
  expect(others).not.toContain(first);
});

test('the real package fits a ConfigMap', async () => {
  const { data } = await readPythonPackage();
  expect(Object.keys(data)).toContain('__main__.py');
  expect(Object.keys(data).filter((key) => !/^[-.\w]+$/.test(key))).toEqual([]);
  expect(Buffer.byteLength(JSON.stringify(data))).toBeLessThan(2 ** 20);
});
