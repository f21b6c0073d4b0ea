import type { AirflowApi } from '../airflow/rest.ts';
import { dagPath, type Dag } from './model.ts';

interface Details {
  dag_id: string;
  catchup: boolean;
  end_date: string | null;
  next_dagrun_logical_date: string | null;
  next_dagrun_run_after: string | null;
}

export function hasSchedule({ timetable_summary: summary }: Dag): boolean {
  return !!summary && summary !== 'None';
}

/** How many runs the scheduler would make for times that have passed. */
export async function runsDue(airflow: AirflowApi, dagId: string): Promise<number> {
  const dag = await airflow.call<Details>('GET', `${dagPath(dagId)}/details`);
  const now = Date.now();
  if (!(Date.parse(dag.next_dagrun_run_after ?? '') <= now)) return 0;
  if (!dag.catchup) return 1;

  // Only Airflow can follow any timetable, and a backfill's dry run does.
  const until = new Date(Math.min(now, Date.parse(dag.end_date ?? '') || now)).toISOString();
  const backfill = {
    dag_id: dag.dag_id,
    from_date: dag.next_dagrun_logical_date,
    to_date: until,
    reprocess_behavior: 'completed',
  };
  const answer = await airflow.send('POST', '/api/v2/backfills/dry_run', JSON.stringify(backfill));
  // It refuses a timetable that doesn't repeat, such as @once.
  if (answer.status >= 400 && answer.status < 500) return 1;
  if (answer.status >= 300) throw airflow.refusal(answer);
  return (JSON.parse(answer.body) as { total_entries: number }).total_entries;
}
