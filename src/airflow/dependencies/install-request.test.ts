import { expect, test } from 'vitest';
import { dependencies } from '../../api/airflow/dependencies.ts';
import { installRequest } from './install-request.ts';

const stored = {
  a: { username: 'me', password: 'pass"word\n' },
  b: { username: 'me', password: 'two words' },
  keys: { binary: Buffer.from([0x98, 0x33, 0xff, 0x0a]), private: '-----BEGIN PGP PRIVATE KEY BLOCK-----' },
};
const orderOf = (spec: object, uid = 'uid') =>
  installRequest(dependencies.parse(spec), async (name) => {
    const entries = Object.entries(stored[name] ?? {}).map(([key, value]) => [
      key,
      Buffer.from(value).toString('base64'),
    ]);
    return stored[name] && { metadata: { name, uid }, data: Object.fromEntries(entries) };
  });
const index = (url: string, name?: string) => ({ url, credentialsSecretRef: name && { name } });
const pip = [{ name: 'pandas' }];
const fromApt = (repository: object) => ({
  deb: [{ name: 'jq', version: '1.6*' }],
  repositories: { deb: { url: 'https://apt.example:8443/debian', suite: 'bookworm', ...repository } },
});

test('a bare version is exact, and constraints and extras stay as written', async () => {
  const { files } = await orderOf({
    pip: [{ name: 'b[x,y]', version: '>=1, <2' }, { name: 'a', version: '1.*' }, ...pip],
  });
  expect(JSON.parse(files['order.json']).pip).toEqual(['a==1.*', 'b[x,y]>=1, <2', 'pandas']);
});

test('an index’s login goes in the netrc file, and not in pip’s options', async () => {
  const indexes = {
    index: index('https://a.example:8443/simple', 'a'),
    extraIndexes: [index('http://b.example/')],
  };
  const { files } = await orderOf({ pip, repositories: { pip: indexes } });
  expect(files.netrc).toBe('machine a.example login me password "pass\\"word"\n');
  expect(JSON.parse(files['order.json']).pipOptions).toEqual([
    '--index-url=https://a.example:8443/simple',
    '--extra-index-url=http://b.example/',
    '--trusted-host=b.example',
  ]);
});

test('a flat APT repository has no components, and a binary key keeps its bytes', async () => {
  const { files } = await orderOf(
    fromApt({ suite: './', signingKeySecretRef: { name: 'keys', key: 'binary' } }),
  );
  expect(files['apt.list']).toBe(
    'deb [signed-by=/run/plenum/order/apt-key.gpg] https://apt.example:8443/debian ./\n',
  );
  expect(files['apt-key.gpg']).toEqual(stored.keys.binary);
  expect(JSON.parse(files['order.json']).deb).toEqual(['jq=1.6*']);
});

test('a repository that no listed package can come from is neither read nor a reason to build', async () => {
  const { repositories } = fromApt({ credentialsSecretRef: { name: 'absent' } });
  expect((await orderOf({ pip, repositories })).fingerprint).toBe((await orderOf({ pip })).fingerprint);
});

test('the fingerprint is salted, so that it can’t confirm a guessed password', async () => {
  const spec = fromApt({ credentialsSecretRef: { name: 'a' } });
  expect((await orderOf(spec, 'one')).fingerprint).not.toBe((await orderOf(spec, 'two')).fingerprint);
});

test.for([
  [
    {
      pip,
      repositories: {
        pip: { extraIndexes: [index('https://x.example/a', 'a'), index('https://x.example/b', 'b')] },
      },
    },
    'different logins for x.example',
  ],
  [fromApt({ credentialsSecretRef: { name: 'b' } }), 'white space'],
  [fromApt({ credentialsSecretRef: { name: 'keys' } }), 'no value for the key "username"'],
  [fromApt({ signingKeySecretRef: { name: 'keys', key: 'private' } }), 'no public OpenPGP key'],
  [fromApt({ caSecretRef: { name: 'keys', key: 'private' } }), 'holds no certificate'],
])('a Secret that the installer could not use is refused: %#', async ([spec, words]) => {
  await expect(orderOf(spec)).rejects.toThrow(words);
});
