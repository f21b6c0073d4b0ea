import type { Case, Observation } from './cases/case.ts';
import { differences, type Difference } from './differences.ts';
import { stockRecord } from './records.ts';
import { nameOf, type Variant } from './systems/system.ts';

function differencesOn({ version, executor }: Variant, name: string): Difference[] {
  return differences.filter(
    ({ cases, only = {} }) =>
      name in cases && (only.version ?? version) === version && (only.executor ?? executor) === executor,
  );
}

/** Stock Airflow's result, with each field that a difference names replaced. */
export function expectedOnPlenum(variant: Variant, { name }: Case): Observation {
  const stock = stockRecord(variant)[name];
  if (!stock)
    throw new Error(`Record ${name} first: CASES=${name} npm run record-stock -- ${nameOf(variant)}`);
  return Object.assign({}, stock, ...differencesOn(variant, name).map(({ cases }) => cases[name]));
}
