import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { folderToConfigMap, pathsAnnotation } from './folder-config-map.ts';

async function folderWith(files) {
  const folder = await mkdtemp(join(tmpdir(), 'plenum-folder-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  return folder;
}

test('every path gets a valid key of its own, and a plain name stays as it is', async () => {
  const paths = [
    'a_b.py',
    'a/b.py',
    'a b.py',
    '..data',
    'é.py',
    '__proto__',
    `${'d'.repeat(200)}/${'f'.repeat(200)}`,
  ];
  const { data, annotations } = await folderToConfigMap(
    await folderWith(Object.fromEntries(paths.map((path) => [path, path]))),
  );
  const pathByKey = JSON.parse(annotations[pathsAnnotation]);
  expect(data['a_b.py']).toBe('a_b.py');
  expect(Object.keys(data)).toHaveLength(paths.length);
  for (const [key, content] of Object.entries(data)) {
    expect(key).toMatch(/^(?!\.\.)[-._a-zA-Z0-9]{1,253}$/);
    expect(pathByKey[key] ?? key).toBe(content);
  }
});

test("tools' files and virtual environments are left out", async () => {
  const skipped = ['.git/HEAD', 'lib/__pycache__/a.pyc', '.env', 'a.py~', 'env/pyvenv.cfg', 'env/lib/x.py'];
  const folder = await folderWith(
    Object.fromEntries([...skipped, 'a.py', '.airflowignore'].map((path) => [path, ''])),
  );
  expect(Object.keys((await folderToConfigMap(folder)).data)).toEqual(['.airflowignore', 'a.py']);
});

test('what is not text goes to binaryData', async () => {
  const { data, binaryData } = await folderToConfigMap(await folderWith({ 'a.bin': Buffer.from([0xff, 0]) }));
  expect([data, binaryData]).toEqual([{}, { 'a.bin': '/wA=' }]);
});

test('a folder over 1 MiB is refused, with the limit and its largest file', async () => {
  const folder = await folderWith({ 'a.py': 'a', 'data/big.csv': 'x'.repeat(2 ** 20) });
  await expect(folderToConfigMap(folder)).rejects.toThrow(/at most 1 MiB.*data\/big\.csv/);
});

test('a link counts as its file, unless that is outside the folder', async () => {
  const folder = await folderWith({ 'dags/a.py': 'a', 'private.txt': 'private' });
  await symlink('a.py', join(folder, 'dags/b.py'));
  expect((await folderToConfigMap(join(folder, 'dags'))).data).toEqual({ 'a.py': 'a', 'b.py': 'a' });
  await symlink('../private.txt', join(folder, 'dags/c.py'));
  await expect(folderToConfigMap(join(folder, 'dags'))).rejects.toThrow('The link c.py');
});

test('a missing folder is named', async () => {
  const absent = join(await folderWith({}), 'absent');
  await expect(folderToConfigMap(absent)).rejects.toThrow(`${absent} is not a folder`);
});
