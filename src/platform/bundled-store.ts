import { randomBytes } from 'node:crypto';
import { Gauge } from 'prom-client';
import { labels, ownerlessLabels } from '../api/labels.ts';
import type { PlatformSettings } from '../api/platform.ts';
import type { KubeClient } from '../kube/client.ts';
import { tolerate } from '../kube/errors.ts';
import { secretData, type Pod } from '../kube/objects.ts';
import { pods, secrets } from '../kube/resources.ts';
import type { Runtime } from '../kube/runtime.ts';

const component = 'object-store';
const measureEveryMs = 60_000;

export interface StoreUsage {
  /** How full the store's volume is, in hundredths from 0 to 1. Undefined if that isn't known. */
  ratio: number | undefined;
  onChange?: () => void;
}

/** Keeps the bundled store's admin key in being, and measures its volume. */
export function startBundledStore(runtime: Runtime, settings: PlatformSettings): StoreUsage {
  const { client } = runtime;
  const { namespace, objectStore } = settings;
  const usage: StoreUsage = { ratio: undefined };
  if (!objectStore?.bundled) return usage;

  const selection = { namespace, labelSelector: `${labels.component}=${component}` };
  const [keys, servers] = [runtime.informer(secrets, selection), runtime.informer(pods, selection)];
  const key = runtime.queue('store-key', async () => {
    const created = keys.get({ namespace, name: objectStore.secretName })?.metadata.creationTimestamp;
    if (!created) return ensureBundledStoreKey(client, settings);
    // The store reads its key only as it starts.
    for (const { metadata } of servers.all().filter((pod) => runsSinceBefore(pod, created)))
      await client.delete(pods, metadata, { preconditions: { uid: metadata.uid } });
  });
  for (const cache of [keys, servers]) cache.onChange(() => key.add('all'));

  const volume = runtime.queue('store-volume', async () => {
    const { metricsUrl } = objectStore;
    const isUp = servers.all().some(({ status }) => status?.phase === 'Running');
    const before = usage.ratio;
    usage.ratio = metricsUrl && isUp ? await usedRatio(metricsUrl).catch(() => undefined) : undefined;
    if (usage.ratio !== before) usage.onChange?.();
    return { requeueAfterMs: measureEveryMs };
  });
  servers.onChange(() => volume.add('all'));
  runtime.metrics.registerMetric(
    new Gauge({
      name: 'plenum_object_store_used_ratio',
      help: 'How full the bundled store’s volume is.',
      registers: [],
      collect() {
        if (usage.ratio === undefined) this.remove();
        else this.set(usage.ratio);
      },
    }),
  );
  return usage;
}

function runsSinceBefore({ metadata, status }: Pod, time: string): boolean {
  const startedAt = status?.containerStatuses?.[0]?.state?.running?.startedAt;
  // The margin is for a node whose clock is behind.
  const before = (at: string | undefined, marginMs = 0) =>
    !!at && Date.parse(at) + marginMs < Date.parse(time);
  return !metadata.deletionTimestamp && before(metadata.creationTimestamp) && before(startedAt, 5000);
}

/** The chart can't make this key: Argo CD would generate a new one at every sync. */
export async function ensureBundledStoreKey(
  client: KubeClient,
  { namespace, objectStore }: PlatformSettings,
): Promise<void> {
  if (!objectStore?.bundled) return;
  const metadata = { namespace, name: objectStore.secretName, labels: ownerlessLabels(component) };
  if (await client.get(secrets, metadata)) return;
  const data = secretData({
    'access-key-id': randomBytes(10).toString('hex'),
    'secret-access-key': randomBytes(30).toString('base64url'),
  });
  await client.create(secrets, { metadata, data }).catch(tolerate(409));
}

export async function usedRatio(metricsUrl: string): Promise<number | undefined> {
  const metrics = await (await fetch(metricsUrl, { signal: AbortSignal.timeout(5000) })).text();
  const bytes = (type: string): number =>
    Number(
      new RegExp(`^SeaweedFS_volumeServer_resource\\{.*type="${type}"\\} (\\S+)`, 'm').exec(metrics)?.[1],
    );
  const ratio = bytes('used') / bytes('all');
  return Number.isFinite(ratio) ? Math.round(ratio * 100) / 100 : undefined;
}
