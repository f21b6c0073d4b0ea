import type { AirflowCluster } from '../../api/airflow/cluster.ts';

/** The Airflow that a spec asks for. */
export interface Release {
  version: string;
  image: string;
}

/** The version whose schema the database is known to have. */
export function migratedVersion({ status }: AirflowCluster): string | undefined {
  return status?.completed?.migration || status?.completed?.inspection ? status.version : undefined;
}

/** Compares major, minor and patch. A suffix only names a build, and is ignored. */
export function isOlder(version: string, other: string): boolean {
  const numbers = (text: string): string => /^\d+\.\d+\.\d+/.exec(text)?.[0] ?? text;
  return numbers(version).localeCompare(numbers(other), 'en', { numeric: true }) < 0;
}

/** Those on which test/conformance has run. */
export const testedVersions = ['3.1.8', '3.3.2'];

export function isTested(version: string): boolean {
  return testedVersions.some((tested) => !isOlder(version, tested) && !isOlder(tested, version));
}
