import { createWriteStream } from 'node:fs';
import { rename } from 'node:fs/promises';
import { json, text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type pg from 'pg';
import {
  isComplete,
  listFolders,
  readBackup,
  readBackups,
  type Backup,
} from '../../../backup-store/listing.ts';
import { damaged, backupObjects } from '../../../backup-store/manifest.ts';
import { Fault, isFault } from '../../../fault.ts';
import { withConnection } from '../../../metadata-db/connect.ts';
import { parseFernetKeys } from '../../../metadata-db/fernet.ts';
import type { DatabaseUri } from '../../../metadata-db/uri.ts';
import type { Bucket } from '../../../storage/bucket.ts';
import { storageReasons } from '../../../storage/reasons.ts';
import { databaseJobReasons, type FetchRequest } from '../protocol.ts';
import type { ClusterObjects } from './cluster-objects.ts';
import { sha256Of } from './upload.ts';

export interface FetchOptions {
  database: DatabaseUri;
  /** Where the dump goes. There is no file afterwards if the database has this backup already. */
  dump: string;
  /** The new cluster's fernet key, which it may not have yet. */
  fernetKey: { read(): Promise<string | undefined>; write(key: string): Promise<unknown> };
  createDagFiles: (saved: ClusterObjects['dagFiles']) => Promise<void>;
}

/** The first half of a restore: finds the backup, stores its fernet key, and downloads and verifies its dump. */
export async function fetchBackup(
  bucket: Bucket,
  request: FetchRequest,
  options: FetchOptions,
): Promise<void> {
  const restored = await withConnection(options.database, (client) => isRestored(client, request));
  const presentKey = await options.fernetKey.read();
  // Don't look for the backup: it may have been deleted since, as when a cluster is recreated on a retained volume.
  if (restored && presentKey) return;

  const backup = await chooseBackup(bucket, request.backup);
  const key = await readObject(bucket, backup, backupObjects.fernetKey, text);
  const [needed] = parseFernetKeys(key) ?? [];
  if (!needed) throw damaged(backup.name, 'it holds no fernet key');
  if (presentKey && !parseFernetKeys(presentKey)?.some((present) => present.equals(needed)))
    throw new Fault(
      databaseJobReasons.WrongFernetKey,
      `The Secret "${request.fernetKey.name}" holds another fernet key than the backup "${backup.name}". Add the backup's to it, after a comma: it is the object ${backup.name}/${backupObjects.fernetKey}.`,
    );
  if (!restored) await download(bucket, backup, options.dump);
  if (!presentKey) await options.fernetKey.write(key);
  const dagFiles = await bucket
    .get(`${backup.name}/${backupObjects.dagFiles}`)
    .then(json, (error: unknown) => {
      if (!isFault(error, storageReasons.ObjectNotFound)) throw error;
      return {};
    });
  await options.createDagFiles(dagFiles as ClusterObjects['dagFiles']);
}

/** True if an earlier attempt has loaded this very backup, false if the database may be filled, and otherwise a fault. */
async function isRestored(
  client: pg.Client,
  { origin, overwrites, isExternal }: FetchRequest,
): Promise<boolean> {
  const { rows } = await client.query<{ name: string }>(
    `SELECT relnamespace::regnamespace || '.' || relname AS name FROM pg_class AS c
     WHERE relkind IN ('r', 'p') AND relnamespace::regnamespace::text !~ '^(pg_|information_schema$)'
       AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
     ORDER BY 1`,
  );
  if (rows.some(({ name }) => name === 'plenum.restored')) {
    const { rowCount } = await client.query('SELECT FROM plenum.restored WHERE origin = $1', [origin]);
    if (rowCount) return true;
  }
  // The DAG server makes its own tables in any database.
  const table = rows.find(({ name }) => !name.startsWith('plenum.'));
  if (!table) return false;
  if (overwrites) {
    const schemaOf = (name = '') => name.split('.')[0];
    const ours = ['plenum', schemaOf(rows.find(({ name }) => name.endsWith('.alembic_version'))?.name)];
    const foreign = isExternal && rows.find(({ name }) => !ours.includes(schemaOf(name)));
    if (!foreign) return false;
    throw new Fault(
      databaseJobReasons.DatabaseNotEmpty,
      `The database also holds ${foreign.name}, which is not Airflow's, and a restore would put it back in time too. Restore a copy with --as NEW.`,
    );
  }
  throw new Fault(
    databaseJobReasons.DatabaseNotEmpty,
    `The database has tables already, such as ${table.name}, and a restore overwrites nothing. Use an empty database, or a cluster name that has no retained volume.`,
  );
}

async function chooseBackup(bucket: Bucket, name: string | undefined): Promise<Backup> {
  const folders = (await listFolders(bucket)).filter(isComplete);
  if (name && folders.some((folder) => folder.name === name)) return readBackup(bucket, name);

  // Skipping an unreadable backup would silently restore an older one.
  const backups = await readBackups(bucket, folders, (error) => {
    if (!name) throw error;
  });
  const clusters = new Set(backups.map(({ cluster }) => `${cluster.namespace}/${cluster.name}`));
  if (!name && backups[0] && clusters.size === 1) return backups[0];

  const newest = backups.slice(0, 5).map((backup) => backup.name);
  throw new Fault(
    databaseJobReasons.BackupNotFound,
    newest.length === 0
      ? 'There is no whole backup in this folder of the bucket. Check the bucket and subPath in restoreFrom.'
      : `${name ? `There is no whole backup "${name}" here.` : 'Several clusters keep backups here.'} Create the cluster again with restoreFrom.backup set to one of them; the newest are ${newest.join(', ')}.`,
  );
}

async function download(bucket: Bucket, backup: Backup, dump: string): Promise<void> {
  const unverified = `${dump}.partial`;
  for (let index = 0; index < backup.database.parts; index++)
    await readObject(bucket, backup, backupObjects.part(index), (part) =>
      pipeline(part, createWriteStream(unverified, { flags: index === 0 ? 'w' : 'a' })),
    );
  if ((await sha256Of(unverified)) !== backup.database.sha256)
    throw damaged(backup.name, "its dump doesn't match its checksum");
  await rename(unverified, dump);
}

async function readObject<T>(
  bucket: Bucket,
  { name }: Backup,
  object: string,
  read: (stream: NodeJS.ReadableStream) => Promise<T>,
): Promise<T> {
  const stream = await bucket.get(`${name}/${object}`).catch((error: unknown) => {
    throw isFault(error, storageReasons.ObjectNotFound) ? damaged(name, `${object} is missing`) : error;
  });
  return read(stream);
}
