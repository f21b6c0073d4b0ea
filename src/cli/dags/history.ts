import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { mainSource, type DagSource } from '../../api/airflow/dags.ts';
import type { HistoryEntry } from '../../api/airflow/gate.ts';
import { getCluster, seeStatus } from '../airflow/cluster.ts';
import { shortRevision } from '../airflow/summary.ts';
import { Failure } from '../failure.ts';
import { table } from '../output.ts';
import type { Session } from '../session.ts';
import { age, type Paint } from '../terminal.ts';
import { sourceNamed, titleOf } from './source.ts';

export async function history(session: Session, name: string, options: { source?: string }): Promise<void> {
  const { output } = session;
  const cluster = await getCluster(session, name);
  const entries = historyOf(cluster, sourceNamed(cluster, options.source ?? mainSource));
  await output.result(entries, () =>
    table([
      ['REVISION', 'ARRIVED', 'VERDICT', 'DAGS', 'LIVE'],
      ...entries.map((entry) => rowOf(entry, output.paint)),
    ]),
  );
}

/** The newest first. */
export function historyOf(cluster: AirflowCluster, source: DagSource): [HistoryEntry, ...HistoryEntry[]] {
  const [newest, ...older] = source.status?.history ?? [];
  if (!newest) throw new Failure(`${titleOf(cluster, source)} has no history yet.`, seeStatus(cluster));
  return [newest, ...older];
}

function rowOf(
  { revision, arrivedAt, verdict, dagCount, liveAt, live }: HistoryEntry,
  paint: Paint,
): string[] {
  const earlier = liveAt ? 'earlier' : '-';
  return [
    shortRevision(revision),
    arrivedAt,
    verdict === 'Held' ? paint('red', verdict) : verdict,
    String(dagCount ?? '-'),
    live ? paint('green', `now, for ${age(liveAt)}`) : earlier,
  ];
}
