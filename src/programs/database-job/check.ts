import type pg from 'pg';
import { Fault } from '../../fault.ts';
import { withConnection } from '../../metadata-db/connect.ts';
import { isSignedBy, parseFernetKeys } from '../../metadata-db/fernet.ts';
import type { DatabaseUri } from '../../metadata-db/uri.ts';
import { connectionReasons } from '../../net/reasons.ts';
import { databaseJobReasons, type CheckReport } from './protocol.ts';

export interface CheckOptions {
  uri: DatabaseUri;
  direct?: DatabaseUri | undefined;
  /** Given on a cluster's first contact with the database, which may be another Airflow's. */
  fernetKey?: string | undefined;
}

/** Finds out, without a write, whether a cluster can run on the user's database. Throws a `Fault` if not. */
export async function checkDatabase({ uri, direct, fernetKey }: CheckOptions): Promise<CheckReport> {
  const pooled = await withConnection(uri, async (client) => {
    await requireRights(client, uri);
    if (fernetKey !== undefined && (await hasAirflowTables(client))) {
      await requireKey(client, fernetKey);
      await requireNoScheduler(client);
    }
    return isPooled(client);
  });
  if (direct) await withConnection(direct, (client) => requireRights(client, direct));
  return { pooled };
}

async function requireRights(client: pg.Client, { user, database }: DatabaseUri): Promise<void> {
  const { rows } = await client.query<{ standby: boolean; tables: boolean | null; snapshots: boolean }>(
    `SELECT pg_is_in_recovery() AS standby,
            has_schema_privilege(current_schema(), 'CREATE') AS tables,
            coalesce(has_schema_privilege(to_regnamespace('plenum'), 'CREATE'),
                     has_database_privilege(current_database(), 'CREATE')) AS snapshots`,
  );
  if (rows[0]?.standby)
    throw new Fault(
      connectionReasons.AccessDenied,
      'This server is a read-only replica. Point the URI at the primary.',
    );
  if (!rows[0]?.tables || !rows[0].snapshots)
    throw new Fault(
      connectionReasons.AccessDenied,
      `The user "${user}" must be able to create Airflow's tables, and the schema "plenum" for DAG snapshots. Make it the owner of the database "${database}", or grant it CREATE on that and on its schema.`,
    );
}

async function hasAirflowTables(client: pg.Client): Promise<boolean> {
  const { rowCount } = await client.query(
    `SELECT WHERE to_regclass('connection') IS NOT NULL AND to_regclass('variable') IS NOT NULL AND to_regclass('job') IS NOT NULL`,
  );
  return rowCount === 1;
}

/** With another key Airflow would come up, and write new values that the right key can't read. */
async function requireKey(client: pg.Client, fernetKey: string): Promise<void> {
  const { rows } = await client.query<{ token: string }>(
    `(SELECT password AS token FROM connection WHERE is_encrypted AND password <> '' LIMIT 200)
     UNION ALL (SELECT extra FROM connection WHERE is_extra_encrypted AND extra <> '' LIMIT 200)
     UNION ALL (SELECT val FROM variable WHERE is_encrypted AND val <> '' LIMIT 200)`,
  );
  const keys = parseFernetKeys(fernetKey) ?? [];
  // One match is enough: a long-lived database may hold rows whose key was lost years ago.
  if (rows.length === 0 || rows.some(({ token }) => keys.some((key) => isSignedBy(key, token)))) return;
  throw new Fault(
    databaseJobReasons.WrongFernetKey,
    "The cluster's fernet key decrypts none of the connections and variables in this database. Put the key that its last Airflow used in the Secret that spec.fernetKeySecretRef names, or else in this cluster's own fernet-key Secret.",
  );
}

/** Two installations would take each other's tasks, and ours would migrate the schema under the other. */
async function requireNoScheduler(client: pg.Client): Promise<void> {
  const { rows } = await client.query<{ hostname: string }>(
    `SELECT hostname FROM job
     WHERE job_type = 'SchedulerJob' AND state = 'running' AND latest_heartbeat > now() - interval '1 minute'
     ORDER BY id LIMIT 1`,
  );
  if (!rows[0]) return;
  throw new Fault(
    databaseJobReasons.DatabaseInUse,
    `Another Airflow's scheduler (${rows[0].hostname}) is using this database. Stop that Airflow; this cluster then starts by itself.`,
  );
}

/** A pooler announces a made-up process id at login, which differs from the backend's. */
async function isPooled(client: pg.Client): Promise<boolean> {
  const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
  return rows[0]?.pid !== (client as pg.Client & { processID: number }).processID;
}
