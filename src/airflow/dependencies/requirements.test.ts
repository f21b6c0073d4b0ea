import { expect, test } from 'vitest';
import { readRequirements, requirementsInConfigMap } from './requirements.ts';

const read = (content: string | Buffer, others = {}) =>
  requirementsInConfigMap(
    {
      metadata: { name: 'packages' },
      data: others,
      binaryData: { 'requirements.txt': Buffer.from(content).toString('base64') },
    },
    'requirements.txt',
  );
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.for([
  '',
  '\uFEFF# none yet\r\n\r\n  \t\r\n',
  utf16('# none yet\r\n'),
  '--index-url https://pip.example/simple # ours\n--no-binary \\\n  :all:\n',
  '-c https://pip.example/constraints.txt\n-c pins.txt\n-r empty.txt\n-r requirements.txt',
])('a file with no package needs no build: %j', async (content) => {
  expect(await read(content, { 'pins.txt': 'pandas==2.2.3', 'empty.txt': '' })).toBeUndefined();
});

test.for([
  'pandas',
  '# a comment that ends in \\\npandas',
  '-e git+https://git.example/kit.git#egg=kit',
  '-r https://pip.example/requirements.txt',
  '-c pins.txt\n-r pins.txt',
])('any package needs one: %j', async (content) => {
  expect(await read(content, { 'pins.txt': 'pandas==2.2.3' })).toBeDefined();
});

test('however it was saved and commented, it is the same build', async () => {
  const clean = 'httpx[http2]>=0.27 ; python_version >= "3.10"\npandas==2.2.3 --hash=sha256:ab\n';
  const edited = `# café\r\n${clean.replace(' --hash', ' \\\n--hash').replaceAll('\n', '\r\n')}\r\n # end`;
  const saved = [`\uFEFF${edited}`, utf16(edited), utf16(edited).swap16(), Buffer.from(edited, 'latin1')];
  for (const content of saved)
    expect((await read(content))?.fingerprint).toBe((await read(clean))?.fingerprint);
  expect((await read(clean.replace('2.2.3', '2.2.2')))?.fingerprint).not.toBe(
    (await read(clean))?.fingerprint,
  );
});

test('it takes the files that it names, and no other', async () => {
  const others = { 'base.txt': '--constraint="pins.txt"\npandas', 'pins.txt': 'numpy<2', 'dag.py': '' };
  const found = await read('-r./base.txt', others);
  expect([...found!.files.keys()]).toEqual(['requirements.txt', 'base.txt', 'pins.txt']);
  expect((await read('-r./base.txt', { ...others, 'pins.txt': 'numpy<3' }))?.fingerprint).not.toBe(
    found!.fingerprint,
  );
});

test.for(['base.txt', '../base.txt', 'constructor'])('a file that it lacks is named: %s', async (name) => {
  await expect(read(`-r ${name}`)).rejects.toThrow(`The ConfigMap "packages" has no key "${name}"`);
});

test('in a source, a file names others from its own folder', async () => {
  const files = { 'env/prod.txt': '-r base.txt\n-c ../pins.txt', 'env/base.txt': 'pandas', 'pins.txt': '' };
  const found = await readRequirements((path) => Buffer.from(files[path]), 'env/prod.txt');
  expect([...found!.files.keys()]).toEqual(Object.keys(files));
});
