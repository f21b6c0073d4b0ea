// `database-job`: the Plenum side of the Jobs that check, back up and restore a cluster's database.
import { existsSync } from 'node:fs';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isFault } from '../../fault.ts';
import { KubeClient } from '../../kube/client.ts';
import { inClusterConnection } from '../../kube/connection.ts';
import { secretData, secretValue } from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';
import { withConnection } from '../../metadata-db/connect.ts';
import { parseUri, withCaFile, type DatabaseUri } from '../../metadata-db/uri.ts';
import { withBucket, type Bucket } from '../../storage/bucket.ts';
import { resolveLocation, type BucketLocation } from '../../storage/location.ts';
import type { SecretData } from '../../storage/secrets.ts';
import { fetchBackup, type FetchOptions } from './backups/fetch.ts';
import { uploadBackup } from './backups/upload.ts';
import { checkDatabase } from './check.ts';
import {
  dumpFile,
  formatFailure,
  jobEnv,
  jobPaths,
  type CheckReport,
  type CheckRequest,
  type FetchRequest,
  type JobRequest,
} from './protocol.ts';

const { env } = process;
const terminationLog = '/dev/termination-log';
const dump = join(jobPaths.work, dumpFile);
const variable = (name: string): string => env[name] ?? '';

async function run(request: JobRequest): Promise<object | void> {
  switch (request.verb) {
    case 'check':
      return check(request);
    case 'upload':
      return withBackupBucket(request.bucket, (bucket) =>
        uploadBackup(bucket, request, { dump, fernetKey: variable(jobEnv.fernetKey).trim(), now: Date.now }),
      );
    case 'fetch':
      return withBackupBucket(request.bucket, async (bucket) => {
        const database = { ...parseUri(variable(jobEnv.uri)), password: variable(jobEnv.password) };
        await untilReachable(database);
        await fetchBackup(bucket, request, { database, dump, fernetKey: keySecret(request) });
      });
  }
}

function check({ hasCa }: CheckRequest): Promise<CheckReport> {
  const read = (name: string) =>
    withCaFile(parseUri(variable(name)), hasCa ? jobPaths.databaseCa : undefined);
  const direct = env[jobEnv.directUri] ? read(jobEnv.directUri) : undefined;
  return checkDatabase({ uri: read(jobEnv.uri), direct, fernetKey: env[jobEnv.fernetKey] });
}

async function withBackupBucket<T>(
  location: BucketLocation,
  use: (bucket: Bucket) => Promise<T>,
): Promise<T> {
  return withBucket(await resolveLocation(location, readMountedSecret), undefined, use);
}

async function readMountedSecret(name: string): Promise<SecretData> {
  const folder = join(jobPaths.secrets, name);
  const keys = (await readdir(folder)).filter((key) => !key.startsWith('..'));
  return Object.fromEntries(
    await Promise.all(keys.map(async (key) => [key, await readFile(join(folder, key))] as const)),
  );
}

/** A new database's Service has no endpoint for a moment after its pod is ready. */
async function untilReachable(database: DatabaseUri): Promise<void> {
  const deadline = Date.now() + 30_000;
  while (Date.now() < deadline) {
    try {
      return await withConnection(database, async () => {});
    } catch (error) {
      if (!isFault(error) || error.needsPerson) throw error;
      await sleep(250);
    }
  }
}

/** Through the API, since the key must show in no pod's status and the operator may have no access to the bucket. */
function keySecret({ fernetKey: { key, ...ref } }: FetchRequest): FetchOptions['fernetKey'] {
  const client = new KubeClient(inClusterConnection(env));
  return {
    read: async () => secretValue(await client.get(secrets, ref), key) || undefined,
    write: (value) => client.patch(secrets, ref, { data: secretData({ [key]: value }) }),
  };
}

const jobRequest = JSON.parse(variable(jobEnv.request)) as JobRequest;
let terminationMessage: string;
try {
  terminationMessage = JSON.stringify((await run(jobRequest)) ?? {});
} catch (error) {
  if (!isFault(error)) console.error(error);
  terminationMessage = formatFailure(jobRequest, error);
  process.exitCode = 1;
}
console.log(terminationMessage);
// Only a pod has this file.
if (existsSync(terminationLog)) await writeFile(terminationLog, terminationMessage);
// Idle keep-alive connections would keep the process running.
process.exit();
