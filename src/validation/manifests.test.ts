import { parse } from '@bufbuild/cel';
import { expect, it } from 'vitest';
import { schemaOf, type Schema } from '../api/crd.ts';
import { kinds } from '../api/kinds.ts';
import { checkManifests } from './manifests.ts';
import { creationRules, ruleEnvironment } from './rules.ts';

const good = `apiVersion: plenum.dev/v1alpha1
kind: AirflowCluster
metadata:
  name: sample
spec:
  dags:
    git:
      repo: https://git.example.com/dags.git
`;

const said = (text: string) =>
  checkManifests(Buffer.from(text)).findings.map(({ line, severity, field, message }) =>
    [`${line} ${severity}`, field, message].filter(Boolean).join(': '),
  );

it("tells a manifest with Stackland's apiVersion the one line to change", () => {
  expect(said(`# Ours\n${good.replace('plenum.dev', 'airflow.stackland.yandex.cloud')}`)).toEqual([
    `2 error: apiVersion: this is Stackland's; change this line to "apiVersion: plenum.dev/v1alpha1"`,
  ]);
});

it.each(['plenum.dev/v1', 'plenum.dve/v1alpha1', 'v1alpha1'])(
  'takes the apiVersion %s for a slip',
  (given) => {
    expect(said(good.replace('plenum.dev/v1alpha1', given))).toEqual([
      expect.stringMatching(/^1 error: apiVersion: .* "apiVersion: plenum.dev\/v1alpha1"$/),
    ]);
  },
);

it("passes over another project's kind, even one of the same name", () => {
  expect(said(good.replace('plenum.dev', 'airflow.stackable.tech'))).toEqual([
    "1 note: AirflowCluster/sample (airflow.stackable.tech/v1alpha1) is not Plenum's, so it was not checked",
  ]);
});

it('suggests the kind or field that was meant', () => {
  expect(said(good.replace('AirflowCluster', 'Airflowcluster'))[0]).toContain('did you mean AirflowCluster?');
  expect(said(`${good}      sub_path: dags\n`)).toEqual([
    '9 error: spec.dags.git.sub_path: unknown field; did you mean subPath?',
  ]);
});

it('reports all faults at once, of shape and of rule, in the order of their lines', () => {
  expect(said(`${good}    interval: 5ms\n  version: 3.1\n  pause: "true"\n`)).toEqual([
    '9 error: spec.dags.interval: interval must be at least 1s',
    '10 error: spec.version: must be text, but is read as the number 3.1; put it in quotes',
    '11 error: spec.pause: must be true or false; remove the quotes',
  ]);
});

it('points at the parent of a field that is missing', () => {
  expect(said(good.replace(/repo: .*/, 'ref: main'))).toEqual(['7 error: spec.dags.git.repo: is required']);
});

it('warns that kubectl drops the first of two equal keys', () => {
  expect(said(`${good}  pause: true\n  pause: false\n`)).toEqual([
    '10 warning: "pause" is given twice, and kubectl drops the one on line 9; keep one',
  ]);
});

it('names what came along from a web page', () => {
  expect(said(`\`\`\`yaml\n${good}\`\`\`\n`)[0]).toMatch(/^1 error: .*Markdown/);
  expect(said(good.replace('kind: ', 'kind:\xa0'))[0]).toMatch(/^2 error: .*no-break space/);
});

it('never repeats a credential', () => {
  const findings = said(good.replace('https://', 'https://me:hunter2@'));
  expect(findings).toHaveLength(1);
  expect(findings[0]).not.toContain('hunter2');
});

it('refuses an anchor that holds itself', () => {
  expect(said(`${good}  podTemplate: &loop {spec: *loop}\n`)[0]).toMatch(
    /^9 error: the alias \*loop is inside its own anchor/,
  );
});

it.each(kinds)('knows every CEL function that the rules of $kind call', (kind) => {
  const within = (schema?: Schema | boolean): Schema[] =>
    typeof schema === 'object'
      ? [
          schema,
          ...[...Object.values(schema.properties ?? {}), schema.items, schema.additionalProperties].flatMap(
            within,
          ),
        ]
      : [];
  const calls = (node: any): string[] =>
    typeof node === 'object' && node ? [node.function ?? [], ...Object.values(node).map(calls)].flat() : [];
  const expressions = within(schemaOf(kind))
    .flatMap(creationRules)
    .flatMap(({ rule, messageExpression }) => [rule, messageExpression ?? 'true']);
  const named = expressions
    .flatMap((expression) => calls(parse(expression).expr))
    .filter((name) => /^[a-z]/.test(name));
  expect(named.filter((name) => !ruleEnvironment.funcs.find(name))).toEqual([]);
});
