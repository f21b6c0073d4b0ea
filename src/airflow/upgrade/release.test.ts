import { expect, test } from 'vitest';
import { isOlder } from './release.ts';

test.each([
  ['3.1.8', '3.3.2', true],
  ['3.9.0', '3.10.0', true],
  ['3.1.10', '3.1.8', false],
  ['3.1.8', '3.1.8+corp2', false],
  ['3.1.8-slim', '3.1.8', false],
])('%s is older than %s: %s', (version, other, older) => {
  expect(isOlder(version, other)).toBe(older);
});
