import type { RestoreFrom } from '../../api/airflow/database.ts';
import type { StepContext } from '../engine/context.ts';
import type { StepOutcome } from '../engine/outcome.ts';
import { externalDatabase } from './external.ts';
import { managedDatabase } from './managed.ts';

export interface Database {
  /** The claim's uid, or a digest of the external address. */
  id: string | undefined;
  /** The volume size that Kubernetes has granted, which may be less than the spec asks for. */
  size: string;
  /** It is behind a pooler, and the spec names no direct connection. */
  onlyPooled: boolean;
}

interface Needs {
  applyRetention: (step: StepContext) => Promise<void>;
  restore: (step: StepContext, database: Database, from: RestoreFrom) => Promise<StepOutcome | undefined>;
}

/** Runs PostgreSQL, or checks the user's own. With `restoreFrom`, it gives no value until the restore has finished. */
export async function provideDatabase(
  step: StepContext,
  { applyRetention, restore }: Needs,
): Promise<StepOutcome<Database>> {
  const { spec, status } = step.cluster;
  const { external, restoreFrom } = spec.database;
  await applyRetention(step);
  const server = await (external ? externalDatabase(step, external) : managedDatabase(step));

  if (!restoreFrom || status?.completed?.restore) return server;
  if (!server.value || server.is === 'waiting' || server.is === 'stalled')
    return { ...server, value: undefined };
  const unfinished = await restore(step, server.value, restoreFrom);
  if (unfinished) return { ...unfinished, status: { ...server.status } };
  return { ...server, status: { ...server.status, completed: { restore: true } } };
}
