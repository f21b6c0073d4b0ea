import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseYaml, readDocuments } from './read.ts';
import { toYaml } from './write.ts';

// test/servers/yaml.test.ts compares the reader with kubectl itself.

const levels = (line: (level: number) => string) =>
  Array.from({ length: 30 }, (_, at) => line(at + 1)).join('\n');
const times = (count: number, text: string) => `[${`${text},`.repeat(count)}]`;

test('scalars are read as kubectl reads them', () => {
  expect(parseYaml('{a: yes, b: 0755, c: 2030-01-01, d: 12:30, e: "no", f: .}')).toEqual({
    a: true,
    b: 493,
    c: '2030-01-01',
    d: '12:30',
    e: 'no',
    f: '.',
  });
});

test('anchors and merges work, and give copies', () => {
  const value = parseYaml('a: &x {b: 1}\nc: {<<: *x, d: 2}\ne: *x');
  expect(value).toEqual({ a: { b: 1 }, c: { b: 1, d: 2 }, e: { b: 1 } });
  expect(value.e).not.toBe(value.a);
});

test('a key named __proto__ is a key like any other', () => {
  expect(JSON.stringify(parseYaml('__proto__: {a: 1}'))).toBe('{"__proto__":{"a":1}}');
});

test.each([
  ['a billion laughs', `l0: &l0 ha\n${levels((n) => `l${n}: &l${n} [*l${n - 1}, *l${n - 1}]`)}`, /4 MiB/],
  [
    'a billion empty lists',
    `l0: &l0 []\n${levels((n) => `l${n}: &l${n} [*l${n - 1}, *l${n - 1}]`)}`,
    /4 MiB/,
  ],
  [
    'wide lists of empty lists',
    `a: &a []\nb: &b ${times(600, '*a')}\nc: &c ${times(600, '*b')}\nd: ${times(600, '*c')}`,
    /4 MiB/,
  ],
  ['a long text, often', `a: &a ${'x'.repeat(1e5)}\nb: ${times(50, '*a')}`, /4 MiB/],
  ['a document of very many values', times(1e5, '1'), /split it with ---/],
  ['a document that Kubernetes would refuse', `a: "${'x'.repeat(2e6)}"`, /1.5 MiB/],
  ['a million empty lists', `a: &a []\nb: &b ${times(1000, '*a')}\nc: ${times(1000, '*b')}`, /4 MiB/],
  ['a cycle', 'a: &a [*a]', /inside its own anchor/],
  ['an alias with no anchor', 'a: *b', /names no anchor/],
  ['a merge of a text', '<<: a', /merges only a mapping/],
  ['deep nesting', '['.repeat(4e4) + ']'.repeat(4e4), /deep|stack/],
  ['a repeated key', 'a: 1\na: 2', /"a" is given twice.*\(line 2\)/],
  ['two documents', 'a: 1\n---\na: 2', /several documents/],
  ['infinity', 'a: .inf', /no number that JSON has/],
  ['a type that JSON lacks', 'a: !!set {b}', /tag/],
  ['a control character', 'a: \x1b[0m', /U\+001B/],
])('%s is refused', (_, text, message) => {
  expect(() => parseYaml(text)).toThrow(message);
});

test('the documents of a file share one limit on aliases', () => {
  const text = `---\na: &a ${'x'.repeat(1e4)}\nb: ${times(50, '*a')}\n`.repeat(9);
  expect([...readDocuments(text)].at(-1)).toMatchObject({ message: expect.stringContaining('4 MiB') });
});

test.each([
  ['{a: 1}', { a: 1 }],
  ['{}', {}],
])('a billion merges of %s are only that', (text, value) => {
  const merges = levels((n) => `l${n}: &l${n} {<<: [*l${n - 1}, *l${n - 1}]}`);
  expect(parseYaml(`l0: &l0 ${text}\n${merges}`).l30).toEqual(value);
});

test('what is written is read back the same', () => {
  const text = fc.oneof(fc.string(), fc.stringMatching(/^[-+0-9._:eExXbBoO<=~yn]{1,5}$/));
  fc.assert(
    fc.property(fc.dictionary(text, fc.oneof(text, fc.integer(), fc.array(text))), (value) => {
      expect(parseYaml(toYaml(value))).toEqual(JSON.parse(JSON.stringify(value)));
    }),
    { numRuns: 300 },
  );
});
