import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseYaml } from '../yaml/read.ts';
import { bodyLimit } from './body.ts';
import { checkJsonLimits } from './json-limits.ts';

test('the size of a value is that of its JSON', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const bytes = Buffer.byteLength(JSON.stringify(value));
      checkJsonLimits('It', value, { bytes, depth: 1000 });
      expect(() => checkJsonLimits('It', value, { bytes: bytes - 1, depth: 1000 })).toThrow(/larger/);
    }),
  );
});

test("a body's limit counts its aliases as expanded", () => {
  const body = parseYaml(`a: &a ${'x'.repeat(1e5)}\nb: [${'*a,'.repeat(20)}]`);
  expect(() => checkJsonLimits('The body', body, bodyLimit)).toThrow(/larger than 1 MiB/);
});

test('a number that overflows is refused', () => {
  expect(() => checkJsonLimits('The body', JSON.parse('[1e999]'), bodyLimit)).toThrow(/Infinity/);
});
