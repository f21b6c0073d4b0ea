import { existsSync, readFileSync } from 'node:fs';
import { packagePath } from '../../src/package-root.ts';
import type { Observation } from './cases/case.ts';
import { nameOf, type Variant } from './systems/system.ts';

export const recordPath = (variant: Variant) => packagePath(`test/conformance/stock/${nameOf(variant)}.json`);

/** What record.ts saw on stock Airflow, by case. */
export function stockRecord(variant: Variant): Record<string, Observation> {
  return existsSync(recordPath(variant)) ? JSON.parse(readFileSync(recordPath(variant), 'utf8')) : {};
}
