// A source's history, and the pointer to its current snapshot, which always names the history's live entry.
import { timestamp } from '../../../kube/clock.ts';
import { arrive, liveEntry, Refusal, type Arrival, type History } from '../gate/history.ts';
import type { Queryable } from './database.ts';

export interface Revisions {
  history: History;
  /** When the live revision became that. */
  syncedAt: Date;
}

export async function readRevisions(db: Queryable, bundle: string): Promise<Revisions | undefined> {
  const [row] = await db.query<Arrival & { syncedAt: Date; history: History | null }>(
    `SELECT version, revision, origin, synced_at AS "syncedAt", history::json
     FROM plenum.pointer LEFT JOIN plenum.revisions USING (bundle) WHERE bundle = $1`,
    [bundle],
  );
  if (!row) return undefined;
  const { history, syncedAt, ...pointer } = row;
  if (history && liveEntry(history).version === pointer.version) return { history, syncedAt };
  // A release that keeps no history has set the pointer.
  return { history: arrive(history ?? undefined, pointer, false, timestamp(syncedAt.getTime())), syncedAt };
}

/** Call it in a write transaction. */
export async function writeRevisions(db: Queryable, bundle: string, history: History): Promise<void> {
  const { version, revision } = liveEntry(history);
  const stored = await db.query(
    'UPDATE plenum.snapshot SET retired_at = NULL WHERE bundle = $1 AND version = $2 RETURNING 1',
    [bundle, version],
  );
  if (stored.length === 0) throw new Refusal(`The files of ${revision} are no longer kept.`);
  await db.query(
    `UPDATE plenum.snapshot SET retired_at = clock_timestamp()
     WHERE bundle = $1 AND version <> $2 AND retired_at IS NULL`,
    [bundle, version],
  );
  await db.query(
    `INSERT INTO plenum.pointer AS old VALUES ($1, $2, $3, $4, clock_timestamp())
     ON CONFLICT (bundle) DO UPDATE SET version = $2, revision = $3, origin = $4,
       synced_at = CASE WHEN (old.version, old.revision) = ($2, $3) THEN old.synced_at ELSE excluded.synced_at END`,
    [bundle, version, revision, history.origin],
  );
  await db.query(
    'INSERT INTO plenum.revisions VALUES ($1, $2) ON CONFLICT (bundle) DO UPDATE SET history = $2',
    [bundle, JSON.stringify(history)],
  );
}
