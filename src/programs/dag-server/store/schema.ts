import type { Queryable } from './database.ts';

/**
 * Step N takes the store from format N to N + 1. Users' data depends on these: add a step, never edit one.
 * A step must also leave the schema usable by the release before it, which still runs during a rollout.
 */
const steps = [
  `CREATE TABLE plenum.blob (digest text COLLATE "C" PRIMARY KEY, size bigint NOT NULL);
   CREATE TABLE plenum.chunk (
     digest text COLLATE "C" REFERENCES plenum.blob ON DELETE CASCADE,
     position integer,
     data bytea NOT NULL,
     PRIMARY KEY (digest, position));
   CREATE TABLE plenum.snapshot (
     bundle text,
     version text,
     manifest text NOT NULL,
     digests text[] COLLATE "C" NOT NULL,
     created_at timestamptz NOT NULL DEFAULT now(),
     retired_at timestamptz,
     PRIMARY KEY (bundle, version));
   CREATE TABLE plenum.pointer (
     bundle text PRIMARY KEY,
     version text NOT NULL,
     revision text NOT NULL,
     origin text NOT NULL,
     synced_at timestamptz NOT NULL,
     FOREIGN KEY (bundle, version) REFERENCES plenum.snapshot);
   CREATE TABLE plenum.bytecode (
     key text PRIMARY KEY,
     digest text COLLATE "C" NOT NULL REFERENCES plenum.blob,
     stored_at timestamptz NOT NULL);`,
  // Bytecode moves to a table of its own, which backups leave out. Format 1's stays, empty, for the release before.
  `CREATE TABLE plenum.history (id uuid NOT NULL);
   CREATE TABLE plenum.cache (
     key text,
     digest text NOT NULL,
     stored_at timestamptz NOT NULL,
     position integer,
     data bytea NOT NULL,
     PRIMARY KEY (key, position));
   INSERT INTO plenum.cache SELECT key, digest, stored_at, position, data FROM plenum.bytecode JOIN plenum.chunk USING (digest);
   DELETE FROM plenum.bytecode;
   DELETE FROM plenum.blob WHERE digest NOT IN (SELECT unnest(digests) FROM plenum.snapshot);`,
  `CREATE TABLE plenum.revisions (bundle text PRIMARY KEY, history text NOT NULL);
   ALTER TABLE plenum.snapshot ADD dags text;`,
];

export class NewerFormatError extends Error {}

/** Brings the schema up to date. The caller holds the write lock. */
export async function migrate(db: Queryable): Promise<void> {
  // Asked first, since even IF NOT EXISTS needs a right that the user of an external database may lack.
  // to_regnamespace() answers from the connection's cache, which misses what the lock's last holder made.
  const [found] = await db.query<{ schema: boolean; format: boolean }>(
    `SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'plenum') AS schema,
            to_regclass('plenum.format') IS NOT NULL AS format`,
  );
  if (!found?.schema) await db.query('CREATE SCHEMA plenum');
  if (!found?.format)
    await db.query(
      'CREATE TABLE plenum.format (version integer NOT NULL); INSERT INTO plenum.format VALUES (0)',
    );

  const [{ version } = { version: 0 }] = await db.query<{ version: number }>(
    'SELECT version FROM plenum.format',
  );
  if (version > steps.length)
    throw new NewerFormatError(
      `The DAG store has format ${version}, and this release of Plenum knows formats up to ${steps.length}. Upgrade Plenum.`,
    );
  if (version === steps.length) return;
  for (const step of steps.slice(version)) await db.query(step);
  await db.query('UPDATE plenum.format SET version = $1', [steps.length]);
}
