import type { PlatformSettings } from '../api/platform.ts';
import { Fault } from '../fault.ts';
import type { KubeClient } from '../kube/client.ts';
import { secretValue } from '../kube/objects.ts';
import { secrets } from '../kube/resources.ts';
import type { PlatformStoreSettings } from '../storage/platform-store.ts';
import { storageReasons } from '../storage/reasons.ts';

/** Reads the admin's access to the platform's store afresh, so that a rotated key needs no restart. */
export async function objectStoreAccess(
  client: KubeClient,
  { namespace, objectStore }: PlatformSettings,
): Promise<PlatformStoreSettings | undefined> {
  if (!objectStore) return undefined;
  const { endpointUrl, iamEndpointUrl, region, secretName, bundled } = objectStore;
  const secret = await client.get(secrets, { namespace, name: secretName });
  const accessKeyId = secretValue(secret, 'access-key-id')?.trim();
  const secretAccessKey = secretValue(secret, 'secret-access-key')?.trim();
  if (!accessKeyId || !secretAccessKey) {
    throw new Fault(
      storageReasons.StorageError,
      `The platform's object store has no admin key. Ask the platform admin to put access-key-id and secret-access-key in the Secret ${namespace}/${secretName}.`,
    );
  }
  return { endpointUrl, iamEndpointUrl, region, bundled, credentials: { accessKeyId, secretAccessKey } };
}
