import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { dataFields, readFiles, readVariables } from './content.ts';

function shared(files: Record<string, string | Buffer> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'plenum-shared-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const at = (path: string) => join(root, path);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content);
  }
  const asText = (content: Map<string, Buffer>) =>
    Object.fromEntries([...content].map(([key, bytes]) => [key, String(bytes)]));
  return {
    at,
    files: (path: string) => readFiles(at(path), root).then(asText),
    variables: (path: string) => readVariables(at(path), root).then(asText),
  };
}

it('keys a file by its name, and a folder by its files’', async () => {
  const { files, at } = shared({ 'd/a.pem': 'A', 'd/.empty': '', b: 'B' });
  symlinkSync('../b', at('d/link'));
  expect(await files('d/a.pem')).toEqual({ 'a.pem': 'A' });
  expect(await files('d/')).toEqual({ 'a.pem': 'A', '.empty': '', link: 'B' });
});

it('refuses what it could not keep whole', async () => {
  const half = Buffer.alloc(2 ** 19);
  const { files, at } = shared({ 'big/a': half, 'big/b': half, 'big/c': 'x', 'deep/d/a': '', 'odd/a b': '' });
  mkdirSync(at('none'));
  symlinkSync(process.execPath, at('outside'));
  execFileSync('mkfifo', [at('fifo')]);
  await expect(files('absent')).rejects.toThrow('did not write');
  await expect(files('none')).rejects.toThrow('wrote no file');
  await expect(files('big')).rejects.toThrow('is 1048577 bytes');
  await expect(files('deep')).rejects.toThrow('deep/d is not a plain file');
  await expect(files('fifo')).rejects.toThrow('not a plain file');
  await expect(files('odd')).rejects.toThrow("can't be a data key");
  await expect(files('outside')).rejects.toThrow('is a link that leaves');
});

it('takes a variable’s value as it stands', async () => {
  const { variables } = shared({ env: '\uFEFF# note\n\nA=0\r\nB= "a=b" # $C\nC=\nA=1' });
  expect(await variables('env')).toEqual({ A: '1', B: ' "a=b" # $C', C: '' });
});

it('names a bad line, and never quotes it', async () => {
  const { variables } = shared({ env: 'A=1\nhunter2\n', binary: Buffer.from([65, 61, 255]) });
  await expect(variables('env')).rejects.toThrow(
    /^Line 2 of \S+ is not KEY=value, with a key of [a-z, ]+\.$/,
  );
  await expect(variables('binary')).rejects.toThrow('not UTF-8');
  await expect(variables('.')).rejects.toThrow('is a folder');
});

it('keeps a ConfigMap’s text readable, and its other bytes exact', () => {
  const content = new Map(
    Object.entries({ text: Buffer.from('\uFEFFé\n'), latin: Buffer.from([233]), zero: Buffer.from([0]) }),
  );
  expect(dataFields('ConfigMap', content)).toEqual({
    data: { text: '\uFEFFé\n' },
    binaryData: { latin: '6Q==', zero: 'AA==' },
  });
});
