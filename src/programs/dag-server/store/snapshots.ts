import { formatBytes } from '../../../dag-files/format-bytes.ts';
import { Fault } from '../../../fault.ts';
import { syncReasons } from '../protocol.ts';
import type { SnapshotManifest, Snapshot } from '../snapshot.ts';
import { hasAirflowTables } from './airflow-tables.ts';
import { dropUnusedBlobs, insertBlobs, missingBlobs } from './blobs.ts';
import type { Database, Queryable } from './database.ts';

/** A bundle's current snapshot. */
export interface Pointer {
  version: string;
  revision: string;
  /** A digest of the settings by which the source was read. */
  origin: string;
  syncedAt: Date;
}

export interface Publication {
  bundle: string;
  snapshot: Snapshot;
  revision: string;
  origin: string;
  /** The pointer as it was before the source was read. */
  replaces: Pointer | undefined;
  /** Where a file's content lies on disk. */
  pathOf: (digest: string) => string;
}

export interface StoreLimits {
  maxBytes: number;
  /** How long a snapshot stays after it was last current, since Airflow may be about to record it. */
  graceSeconds: number;
}

export class SnapshotStore {
  readonly #database: Database;
  readonly #limits: StoreLimits;

  constructor(database: Database, limits: StoreLimits) {
    this.#database = database;
    this.#limits = limits;
  }

  current(bundle: string): Promise<Pointer | undefined> {
    return readPointer(this.#database, bundle);
  }

  async find(bundle: string, version: string): Promise<(SnapshotManifest & { createdAt: Date }) | undefined> {
    const [row] = await this.#database.query<{ manifest: SnapshotManifest; createdAt: Date }>(
      'SELECT manifest::json, created_at AS "createdAt" FROM plenum.snapshot WHERE bundle = $1 AND version = $2',
      [bundle, version],
    );
    return row && { ...row.manifest, createdAt: row.createdAt };
  }

  /**
   * Stores a snapshot and makes it current, all or nothing. Returns false, and changes nothing, if another
   * server has moved the pointer meanwhile: it may have seen a later state of the source.
   */
  publish(publication: Publication): Promise<boolean> {
    const { bundle, snapshot, revision, origin, replaces } = publication;
    return this.#database.write(async (db) => {
      const pointer = await readPointer(db, bundle);
      if (JSON.stringify(pointer) !== JSON.stringify(replaces)) return false;

      const revived = await db.query(
        'UPDATE plenum.snapshot SET retired_at = NULL WHERE bundle = $1 AND version = $2 RETURNING 1',
        [bundle, snapshot.version],
      );
      if (revived.length === 0) await this.#insert(db, publication);
      await db.query(
        `UPDATE plenum.snapshot SET retired_at = clock_timestamp()
         WHERE bundle = $1 AND version <> $2 AND retired_at IS NULL`,
        [bundle, snapshot.version],
      );
      const unchanged = pointer?.version === snapshot.version && pointer.revision === revision;
      await db.query(
        `INSERT INTO plenum.pointer VALUES ($1, $2, $3, $4, coalesce($5, clock_timestamp()))
         ON CONFLICT (bundle) DO UPDATE SET version = $2, revision = $3, origin = $4, synced_at = excluded.synced_at`,
        [bundle, snapshot.version, revision, origin, unchanged ? pointer.syncedAt : null],
      );
      return true;
    });
  }

  /** Removes the pointers of all other bundles, which starts the grace period of their last snapshots. */
  async retireAllBut(bundles: string[]): Promise<void> {
    await this.#database.write((db) =>
      db.query(
        `WITH removed AS (DELETE FROM plenum.pointer WHERE bundle <> ALL($1) RETURNING bundle, version)
         UPDATE plenum.snapshot SET retired_at = clock_timestamp() WHERE (bundle, version) IN (TABLE removed)`,
        [bundles],
      ),
    );
  }

  /** Drops the snapshots that are past their grace period and that Airflow's tables don't refer to. Returns how many. */
  prune(): Promise<number> {
    return this.#database.write((db) => this.#prune(db));
  }

  async #prune(db: Queryable): Promise<number> {
    // Without Airflow's tables, as in the middle of a restore, nothing is known to be unused.
    if (!(await hasAirflowTables(db, ['dag_run', 'task_instance', 'dag_version', 'dag', 'dag_bundle'])))
      return 0;
    // Airflow never deletes a DAG's old versions, so they count only while a run uses them.
    const dropped = await db.query(
      `DELETE FROM plenum.snapshot AS s
       WHERE retired_at <= clock_timestamp() - make_interval(secs => $1)
         AND NOT EXISTS (SELECT FROM dag_bundle WHERE version = s.version AND active IS NOT FALSE)
         AND NOT EXISTS (SELECT FROM dag WHERE bundle_version = s.version)
         AND NOT EXISTS (
           SELECT FROM dag_version AS v WHERE bundle_version = s.version
             AND (id IN (SELECT dag_version_id FROM task_instance UNION SELECT created_dag_version_id FROM dag_run)
               OR NOT EXISTS (SELECT FROM dag_version WHERE dag_id = v.dag_id AND version_number > v.version_number)))
         AND NOT EXISTS (SELECT FROM dag_run WHERE bundle_version = s.version)
       RETURNING 1`,
      [this.#limits.graceSeconds],
    );
    if (dropped.length > 0) await dropUnusedBlobs(db);
    return dropped.length;
  }

  async #insert(db: Queryable, publication: Publication): Promise<void> {
    const { bundle, snapshot, pathOf } = publication;
    const { version, files, links } = snapshot;
    const manifest = JSON.stringify({ files, links } satisfies SnapshotManifest);
    const missing = await missingBlobs(db, files);
    const needed = missing.reduce((sum, blob) => sum + blob.size, manifest.length);
    if ((await usedBytes(db)) + needed > this.#limits.maxBytes) {
      if ((await this.#prune(db)) > 0) return this.#insert(db, publication);
      throw new Fault(
        syncReasons.StoreFull,
        `The new snapshot doesn't fit in the ${formatBytes(this.#limits.maxBytes)} that all snapshots may take; the others are recent, or named by Airflow's history. Remove large files from the source, raise database.storage.size, or keep less history.`,
      );
    }
    await insertBlobs(db, missing, pathOf);
    await db.query(
      'INSERT INTO plenum.snapshot (bundle, version, manifest, digests) VALUES ($1, $2, $3, $4)',
      [bundle, version, manifest, [...new Set(files.map((file) => file.digest))]],
    );
  }
}

async function readPointer(db: Queryable, bundle: string): Promise<Pointer | undefined> {
  const [pointer] = await db.query<Pointer>(
    'SELECT version, revision, origin, synced_at AS "syncedAt" FROM plenum.pointer WHERE bundle = $1',
    [bundle],
  );
  return pointer;
}

async function usedBytes(db: Queryable): Promise<number> {
  const [row] = await db.query<{ bytes: string }>(
    `SELECT (SELECT coalesce(sum(size), 0) FROM plenum.blob)
          + (SELECT coalesce(sum(pg_column_size(manifest) + pg_column_size(digests)), 0) FROM plenum.snapshot) AS bytes`,
  );
  return Number(row?.bytes);
}
