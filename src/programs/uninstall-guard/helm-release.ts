import { gunzipSync, gzipSync } from 'node:zlib';
import type { KubeClient } from '../../kube/client.ts';
import { secretData, secretValue, type Ref } from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';

/**
 * Helm records a release as `uninstalling` before it runs a pre-delete hook, and leaves it so when the hook refuses.
 * It would then refuse every upgrade, although nothing was removed.
 */
export async function markReleaseDeployed(client: KubeClient, { namespace, name }: Ref): Promise<void> {
  const labelSelector = `owner=helm,name=${name},status=uninstalling`;
  for (const record of await client.list(secrets, { namespace, labelSelector })) {
    const stored = gunzipSync(Buffer.from(secretValue(record, 'release') ?? '', 'base64'));
    const release = JSON.parse(stored.toString()) as { info: object };
    const info = {
      ...release.info,
      status: 'deployed',
      deleted: undefined,
      description: 'Uninstall refused',
    };
    await client.patch(secrets, record.metadata, {
      metadata: { labels: { status: 'deployed' } },
      data: secretData({ release: gzipSync(JSON.stringify({ ...release, info })).toString('base64') }),
    });
  }
}
