// The YAML reader and writer, against kubectl itself.
import { spawnSync } from 'node:child_process';
import { beforeAll, expect, test } from 'vitest';
import { ensurePrograms, findProgram } from '../../src/local/programs.ts';
import { readDocuments } from '../../src/yaml/read.ts';
import { toYaml } from '../../src/yaml/write.ts';

let kubectl;

beforeAll(async () => {
  kubectl = findProgram('kubectl', await ensurePrograms(['kubectl']));
});

const manifest = (spec) =>
  `apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: a}\nspec:\n${spec.replaceAll(/^/gm, '  ')}\n`;

/** Undefined if it refuses the text. */
function readByKubectl(spec) {
  const args = ['patch', '--local', '--type=merge', '--patch={}', '-f', '-', '-o', 'json'];
  const { status, stdout } = spawnSync(kubectl, args, { input: manifest(spec), encoding: 'utf8' });
  return status === 0 ? JSON.parse(stdout).spec : undefined;
}

const readByPlenum = (spec) => [...readDocuments(manifest(spec))].find((read) => 'value' in read)?.value.spec;

const scalars = `y Y yes Yes YES yEs on Off n no true True tRue ~ null Null nULL
  0 00 007 08 09.5 0o17 0O17 0x1F 0X1f 0b11 0B11 -0b11 +0x1f 1_000 1__0 _1 0_7 0x_1f 0_x1f 1_.5 +1 -1 +_1
  . .. +. -. ._ .5 .5_0 -.5 1. 1.10 1e3 1E3 1e+3 1e_3 1.e3 .e3 e3 1e 1e100 1e999 1.2.3 inf NaN .Nan
  12:30 1:2:3 2030-01-01 2030-01-01T00:00:00Z = << 0x 0b2 0o8 1,000`.split(/\s+/);

test('unquoted values', () => {
  const spec = scalars.map((text) => `"${text}": ${text}`).join('\n');
  expect(readByPlenum(spec)).toEqual(readByKubectl(spec));
  expect(Object.keys(readByPlenum(spec))).toHaveLength(scalars.length);
});

test('any of them, written as text, is read as text', () => {
  const texts = Object.fromEntries(scalars.map((text) => [text, text]));
  expect(readByKubectl(toYaml(texts))).toEqual(texts);
});

test.for([
  'args: [build, .]',
  '{yes: a, 010: b, 1.50: c, "no": d}',
  'a: 1\na: 2',
  'a: &a {x: 1, z: 1}\nb: {x: 2, <<: *a, z: 2}',
  'a: &a {x: 1}\nb: &b {x: 2, z: 2}\nc: {<<: [*a, *b]}',
  'a: &a {x: 1}\nb: {"<<": *a}',
  'a: &a 1\nb: &a 2\nc: *a',
  'a: &a key\n*a : value',
  'a: !!str 1\nb: !!int "2"\nc: !!binary aGk=\nd: !Ref name\ne: !!set {x}',
  'a: |+\n  text\n\nb: >-\n  folded\n  text\nc: "\\u00e9\\t"',
  'a: 1\r\nb: |\r\n  two\r\n  lines\r',
])('%j is read the same', (spec) => {
  expect(readByKubectl(spec)).toBeDefined();
  expect(readByPlenum(spec)).toEqual(readByKubectl(spec));
});

test.for([
  'a: .inf',
  'a: .nan',
  '~: a',
  '[a]: b',
  'a: *b',
  'a: &a [*a]',
  '<<: a',
  'a: {{ b }}',
  'a: b: c',
  'a: \x07',
])('%j is refused by both', (spec) =>
  expect([readByPlenum(spec), readByKubectl(spec)]).toEqual([undefined, undefined]),
);
