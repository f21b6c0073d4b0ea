import { defaultAirflow } from '../../src/local/images/catalog.ts';
import { addImage } from '../../src/local/index.ts';
import { packagePath } from '../../src/package-root.ts';

export const pandasImage = `plenum.local/bench-pandas:${defaultAirflow.version}`;

/** Builds it on the default Airflow, unless it is cached, and returns its reference. */
export async function addPandasImage(): Promise<string> {
  const folder = packagePath('bench/airflow/pandas');
  await addImage({ id: 'bench-pandas', folder, base: defaultAirflow, reference: pandasImage });
  return pandasImage;
}
