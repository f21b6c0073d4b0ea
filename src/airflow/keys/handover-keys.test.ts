import { expect, test } from 'vitest';
import { handoverKeys } from './handover-keys.ts';

test('a present key is kept, and gives the public key of RFC 8032’s first vector', () => {
  const key = '9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60';
  expect(handoverKeys(key)).toEqual({
    'handover-key': key,
    'handover-public-key': 'd75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a',
  });
});

test('a missing or mangled key is made anew', () => {
  const made = [undefined, 'not a key'].map((present) => handoverKeys(present)['handover-key']);
  expect(made).toEqual(Array(2).fill(expect.stringMatching(/^[0-9a-f]{64}$/)));
  expect(made[0]).not.toBe(made[1]);
});
