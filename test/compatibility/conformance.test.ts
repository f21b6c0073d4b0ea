// What can be checked of test/conformance without a cluster.
import { existsSync, readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { testedVersions } from '../../src/airflow/upgrade/release.ts';
import { packagePath } from '../../src/package-root.ts';
import { appliesTo } from '../conformance/cases/case.ts';
import { cases } from '../conformance/cases/index.ts';
import { differences } from '../conformance/differences.ts';
import { expectedOnPlenum } from '../conformance/expected.ts';
import { stockRecord } from '../conformance/records.ts';
import { nameOf, variants } from '../conformance/systems/system.ts';

const read = (path: string) => readFileSync(packagePath(path), 'utf8');
const casesOn = (variant) => cases.filter((item) => appliesTo(item, variant));
const differingOn = (variant) =>
  casesOn(variant).filter(
    (item) => !isDeepStrictEqual(expectedOnPlenum(variant, item), stockRecord(variant)[item.name]),
  );

test("the suite runs on each of the catalog's versions, and status calls just those tested", () => {
  const offered = parse(read('chart/values.yaml')).catalog.images.map(({ version }) => version);
  expect(new Set(variants.map(({ version }) => version))).toEqual(new Set(offered));
  expect(new Set(testedVersions)).toEqual(new Set(offered));
  expect(
    variants.filter((each) => !existsSync(packagePath(`test/conformance/${nameOf(each)}.test.ts`))),
  ).toEqual([]);
});

test.each(variants)('stock Airflow $version has a record of each case under $executor', (variant) => {
  expect(Object.keys(stockRecord(variant))).toEqual(casesOn(variant).map(({ name }) => name));
});

test('each listed difference is one, and the manual gives its reason', () => {
  const differing = new Set(variants.flatMap(differingOn).map(({ name }) => name));
  expect(new Set(differences.flatMap((each) => Object.keys(each.cases)))).toEqual(differing);

  const table = /## Differences.*?\n## /s.exec(read('docs/compatibility.md'))![0];
  const explained = [...table.matchAll(/^\|([^|]*)/gm)].flatMap(
    ([, cell]) => cell.match(/(?<=`)\w+(?=`)/g) ?? [],
  );
  expect(new Set(explained)).toEqual(differing);
});

test.each(variants)('the manual has the counts of $version under $executor', (variant) => {
  const [all, differing] = [casesOn(variant).length, differingOn(variant).length];
  const row = [variant.version, variant.executor, all, all - differing, differing].join(' +\\| ');
  expect(read('docs/compatibility.md')).toMatch(new RegExp(row, 'i'));
});
