import { randomBytes } from 'node:crypto';
import { standardLabels } from '../api/labels.ts';
import type { PlatformSettings } from '../api/platform.ts';
import { Fault } from '../fault.ts';
import type { KubeClient } from '../kube/client.ts';
import { tolerate } from '../kube/errors.ts';
import { secretData, secretValue } from '../kube/objects.ts';
import { secrets } from '../kube/resources.ts';
import type { PlatformStoreSettings } from '../storage/platform-store.ts';
import { storageReasons } from '../storage/reasons.ts';

/** Reads the admin's access to the platform's store afresh, so that a rotated key needs no restart. */
export async function objectStoreAccess(
  client: KubeClient,
  { namespace, objectStore }: PlatformSettings,
): Promise<PlatformStoreSettings | undefined> {
  if (!objectStore) return undefined;
  const { endpointUrl, iamEndpointUrl, region, secretName } = objectStore;
  const secret = await client.get(secrets, { namespace, name: secretName });
  const accessKeyId = secretValue(secret, 'access-key-id')?.trim();
  const secretAccessKey = secretValue(secret, 'secret-access-key')?.trim();
  if (!accessKeyId || !secretAccessKey) {
    throw new Fault(
      storageReasons.StorageError,
      `The platform's object store has no admin key. Ask the platform admin to put access-key-id and secret-access-key in the Secret ${namespace}/${secretName}.`,
    );
  }
  return { endpointUrl, iamEndpointUrl, region, credentials: { accessKeyId, secretAccessKey } };
}

/** The chart can't make this key: Argo CD would generate a new one at every sync. */
export async function ensureBundledStoreKey(
  client: KubeClient,
  { namespace, objectStore }: PlatformSettings,
): Promise<void> {
  if (!objectStore?.bundled) return;
  const metadata = {
    namespace,
    name: objectStore.secretName,
    labels: standardLabels('plenum', 'plenum', 'object-store'),
  };
  if (await client.get(secrets, metadata)) return;
  const data = secretData({
    'access-key-id': randomBytes(10).toString('hex'),
    'secret-access-key': randomBytes(30).toString('base64url'),
  });
  await client.create(secrets, { metadata, data }).catch(tolerate(409));
}
