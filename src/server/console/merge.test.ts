import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson } from '../../kube/json.ts';
import { mergeEdits } from './merge.ts';

test('edits to different fields both hold, removals among them', () => {
  const base = { a: 1, b: { c: 1, d: 1 }, gone: 1 };
  const mine = { a: 2, b: { c: 2, d: 1 }, added: { x: 1 } };
  const theirs = { a: 1, b: { c: 1 }, gone: 1, added: { y: 1 }, unknownToTheForm: [1] };
  expect(mergeEdits(base, mine, theirs)).toEqual({
    value: { a: 2, b: { c: 2 }, added: { x: 1, y: 1 }, unknownToTheForm: [1] },
    conflicts: [],
  });
});

test.each([
  ['a value', { a: 1 }, { a: 2 }, { a: 3 }],
  ['a list', { a: [1] }, { a: [1, 2] }, { a: [1, 3] }],
  ['what the other removed', { a: { b: 1 } }, { a: { b: 2 } }, {}],
])('two changes to %s conflict', (_, base, mine, theirs) => {
  expect(mergeEdits(base, mine, theirs, ['spec']).conflicts).toEqual([['spec', 'a']]);
});

test('an edit that nobody crossed is taken as it is', () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.jsonValue(), (base, edit) => {
      for (const merged of [mergeEdits(base, edit, base), mergeEdits(base, base, edit)]) {
        expect(merged.conflicts).toEqual([]);
        expect(canonicalJson(merged.value)).toBe(canonicalJson(edit));
      }
    }),
  );
});
