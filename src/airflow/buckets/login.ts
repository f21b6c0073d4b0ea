// The keys of a bucket that Plenum made. Its record has them, and the Secret NAME-PURPOSE-bucket a copy.
import type { PlatformSettings } from '../../api/platform.ts';
import type { KubeClient } from '../../kube/client.ts';
import { secretValue, type Secret } from '../../kube/objects.ts';
import { objectStoreAccess } from '../../platform/object-store.ts';
import type { AccessKey } from '../../storage/location.ts';
import { PlatformStore, type BucketUser } from '../../storage/platform-store.ts';
import { bucketOf, purposeOf } from './records.ts';

export interface KeyPaths {
  accessKeyIdPath: string;
  secretAccessKeyPath: string;
}

export const ownerKey = { accessKeyIdPath: 'access-key-id', secretAccessKeyPath: 'secret-access-key' };
/** What tasks get of a bucket of logs. It can't delete. */
export const writerKey = {
  accessKeyIdPath: 'writer-access-key-id',
  secretAccessKeyPath: 'writer-secret-access-key',
};

export function usersOf(record: Secret): (BucketUser & KeyPaths)[] {
  const bucket = bucketOf(record);
  const writer = { bucket, user: `${bucket}-writer`, keepsObjects: true, ...writerKey };
  return [{ bucket, user: bucket, ...ownerKey }, ...(purposeOf(record) === 'logs' ? [writer] : [])];
}

export function keyIn(secret: Secret | undefined, paths: KeyPaths): AccessKey | undefined {
  const [accessKeyId, secretAccessKey] = [
    secretValue(secret, paths.accessKeyIdPath),
    secretValue(secret, paths.secretAccessKeyPath),
  ];
  return accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey } : undefined;
}

export function keyValues(paths: KeyPaths, key: AccessKey): Record<string, string> {
  return { [paths.accessKeyIdPath]: key.accessKeyId, [paths.secretAccessKeyPath]: key.secretAccessKey };
}

export async function storeOf({
  client,
  settings,
}: {
  client: KubeClient;
  settings: PlatformSettings;
}): Promise<PlatformStore> {
  const access = await objectStoreAccess(client, settings);
  if (!access) throw new Error('The platform has no object store.');
  return new PlatformStore(access);
}
