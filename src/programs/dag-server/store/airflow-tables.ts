// Airflow's own tables, which don't exist before its first migration.
import {
  maxImportErrorLength,
  maxImportErrors,
  type Baseline,
  type ImportError,
  type RunningTask,
  type SourceStatus,
} from '../protocol.ts';
import type { Queryable } from './database.ts';

export type ParseResults = Pick<SourceStatus, 'count' | 'importErrors' | 'importErrorCount'>;

export async function hasAirflowTables(db: Queryable, tables: string[]): Promise<boolean> {
  const absent = await db.query('SELECT FROM unnest($1::text[]) AS name WHERE to_regclass(name) IS NULL', [
    tables,
  ]);
  return absent.length === 0;
}

/** The DAGs and import errors that the DAG processor has recorded for a bundle. */
export async function readParseResults(db: Queryable, bundle: string): Promise<ParseResults> {
  if (!(await hasAirflowTables(db, ['dag', 'import_error']))) return { count: 0, importErrors: [] };
  const [counts] = await db.query<Omit<ParseResults, 'importErrors'>>(
    `SELECT (SELECT count(*)::integer FROM dag WHERE bundle_name = $1 AND NOT is_stale) AS count,
            (SELECT count(*)::integer FROM import_error WHERE bundle_name = $1) AS "importErrorCount"`,
    [bundle],
  );
  const importErrors = await db.query<ImportError>(
    `SELECT coalesce(filename, '') AS file,
            CASE WHEN length(trace) > $2 THEN '...' || right(trace, $2 - 3) ELSE trace END AS message
     FROM import_error, rtrim(coalesce(stacktrace, ''), E'\\n') AS trace
     WHERE bundle_name = $1 ORDER BY filename, id LIMIT $3`,
    [bundle, maxImportErrorLength, maxImportErrors],
  );
  return { count: 0, ...counts, importErrors };
}

/** The files from which Airflow has DAGs of that version, and those that it can't import. An archive counts as one file. */
export async function readImportedFiles(
  db: Queryable,
  bundle: string,
  version: string,
): Promise<Omit<Baseline, 'version'>> {
  if (!(await hasAirflowTables(db, ['dag', 'import_error']))) return { dags: {}, broken: [] };
  const fileIn = (column: string) => `regexp_replace(${column}, '\\.zip/.*', '.zip') AS file`;
  const imported = await db.query<{ file: string; ids: string[] }>(
    `SELECT ${fileIn('relative_fileloc')}, array_agg(dag_id::text ORDER BY dag_id) AS ids FROM dag
     WHERE bundle_name = $1 AND bundle_version = $2 AND NOT is_stale AND relative_fileloc IS NOT NULL GROUP BY 1`,
    [bundle, version],
  );
  const failed = await db.query<{ file: string }>(
    `SELECT DISTINCT ${fileIn('filename')} FROM import_error WHERE bundle_name = $1 AND filename IS NOT NULL`,
    [bundle],
  );
  return {
    dags: Object.fromEntries(imported.map(({ file, ids }) => [file, ids])),
    broken: failed.map(({ file }) => file),
  };
}

export async function readRunningTasks(db: Queryable): Promise<RunningTask[]> {
  if (!(await hasAirflowTables(db, ['task_instance']))) return [];
  return db.query<RunningTask>(
    `SELECT id, dag_id || '.' || task_id AS name, hostname FROM task_instance WHERE state = 'running' ORDER BY start_date`,
  );
}

/**
 * Airflow 3.1 marks a bundle that has left its configuration as inactive, but goes on scheduling its DAGs. This marks
 * them as stale, as if their files were deleted, and returns how many. A later parse undoes it.
 */
export async function retireRemovedDags(db: Queryable, sources: string[]): Promise<number> {
  if (!(await hasAirflowTables(db, ['dag', 'dag_bundle', 'import_error']))) return 0;
  const retired = await db.query(
    `WITH removed AS (SELECT name FROM dag_bundle WHERE NOT active AND name <> ALL($1)),
          errors AS (DELETE FROM import_error WHERE bundle_name IN (TABLE removed))
     UPDATE dag SET is_stale = true WHERE NOT is_stale AND bundle_name IN (TABLE removed) RETURNING 1`,
    [sources],
  );
  return retired.length;
}
