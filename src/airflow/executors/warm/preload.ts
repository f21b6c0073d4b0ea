import { text } from 'node:stream/consumers';
import type { KubeClient } from '../../../kube/client.ts';
import type { Pod } from '../../../kube/objects.ts';
import { pathOf, pods } from '../../../kube/resources.ts';

/** What a pod has printed of the modules that it could not preload. It has no other way to tell the operator. */
export async function preloadFailures(client: KubeClient, { metadata }: Pod): Promise<string[]> {
  const query = { container: 'base', limitBytes: 256 * 1024 };
  const log = await text(await client.stream({ path: `${pathOf(pods, metadata)}/log`, query }));
  return log.match(/^Could not preload .{1,300}/gm) ?? [];
}
