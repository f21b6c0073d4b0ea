import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { dagSourcesOf, mainSource, type DagSource } from '../../api/airflow/dags.ts';
import { commandFor } from '../airflow/cluster.ts';
import { shortRevision } from '../airflow/summary.ts';
import { Failure } from '../failure.ts';

export function sourceNamed(cluster: AirflowCluster, wanted: string): DagSource {
  const sources = dagSourcesOf(cluster);
  const source = sources.find(({ name }) => name === wanted);
  if (source) return source;
  throw new Failure(
    `${cluster.metadata.name} has no source "${wanted}".`,
    `It has: ${sources.map(({ name }) => name).join(', ')}.`,
  );
}

/** How a sentence about a source begins. */
export function titleOf({ metadata }: AirflowCluster, { name }: DagSource): string {
  return name === mainSource ? metadata.name : `The source ${name} of ${metadata.name}`;
}

/** A command line that works on this source, to suggest. */
export function commandForSource(cluster: AirflowCluster, { name }: DagSource, verb: string): string {
  return commandFor(cluster, verb, ...(name === mainSource ? [] : ['--source', name]));
}

export function revisionLine(cluster: AirflowCluster, source: DagSource): string {
  return `${titleOf(cluster, source)} is at revision ${shortRevision(source.status?.revision ?? '-')}.`;
}
