import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { schemaOf } from '../../src/api/crd.ts';
import { packagePath } from '../../src/package-root.ts';
import { withDefaults } from '../../src/validation/structure.ts';
import { blank, isImmutable, withoutDefaults, withField } from './schema.ts';

const schema = schemaOf(airflowClusters).properties.spec;
const { dags } = schema.properties;

test('a choice brings its own block, and drops the others', () => {
  expect(blank(dags)).toEqual({ source: 'git', git: {} });
  expect(withField({ interval: '5s', git: { repo: 'x' } }, dags, 'source', 's3')).toEqual({
    interval: '5s',
    source: 's3',
    s3: { type: 'stackland-storage' },
  });
});

test('immutable fields are known from their rules', () => {
  expect([isImmutable(dags, 'source'), isImmutable(dags, 'interval')]).toEqual([true, false]);
});

test('the YAML leaves out defaults, but not a block that counts by being there, nor an unknown field', () => {
  const spec = {
    dags: { source: 'git', git: { repo: 'x' } },
    executor: { kubernetes: {} },
    later: { a: false },
  };
  expect(withoutDefaults(withDefaults(spec, schema), schema)).toEqual(spec);
});

test('the YAML of each example means what is stored', () => {
  const folder = packagePath('examples/airflow');
  const specs = readdirSync(folder)
    .filter((file) => file.endsWith('.yaml'))
    .flatMap((file) =>
      parseAllDocuments(readFileSync(`${folder}/${file}`, 'utf8')).map((each) => each.toJS()),
    )
    .filter((manifest) => manifest?.kind === airflowClusters.kind)
    .map(({ spec }) => withDefaults(spec, schema));
  expect(specs.length).toBeGreaterThan(3);
  for (const spec of specs) expect(withDefaults(withoutDefaults(spec, schema), schema)).toEqual(spec);
});
