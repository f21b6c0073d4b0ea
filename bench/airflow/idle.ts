import { labels } from '../../src/api/labels.ts';
import type { Pod } from '../../src/kube/objects.ts';
import { hasFinished } from '../../src/kube/pod-state.ts';
import { pods } from '../../src/kube/resources.ts';
import type { Bench } from '../benchmark.ts';
import { poll } from '../waiting.ts';

export interface Usage {
  component: string;
  milliCpu: number;
  megabytes: number;
}

/** Of the kubelet's summary. */
interface PodStats {
  podRef: { uid: string };
  cpu: { time: string; usageCoreNanoSeconds: number };
  memory: { workingSetBytes: number };
}

/** What each running pod uses, as the kubelet counts it, over at least that time. */
export async function usage(
  bench: Bench,
  selection: { namespace: string; labelSelector?: string },
  seconds: number,
): Promise<Usage[]> {
  const running = (await bench.client.list(pods, selection)).filter(
    (pod) => !hasFinished(pod) && !pod.metadata.deletionTimestamp,
  );
  if (running.length === 0) throw new Error(`No pod is running in ${selection.namespace}.`);
  return Promise.all(
    running.map(async (pod) => {
      const first = await readAfter(bench, pod, Date.now());
      const last = await readAfter(bench, pod, Date.parse(first.cpu.time) + seconds * 1000);
      const ms = Date.parse(last.cpu.time) - Date.parse(first.cpu.time);
      return {
        component: pod.metadata.labels?.[labels.component] ?? pod.metadata.name,
        milliCpu: (last.cpu.usageCoreNanoSeconds - first.cpu.usageCoreNanoSeconds) / 1000 / ms,
        megabytes: last.memory.workingSetBytes / 1e6,
      };
    }),
  );
}

/** The kubelet reads each pod's counters on a schedule of its own, so a reading may be 15 s old. */
function readAfter(bench: Bench, { metadata, spec }: Pod, time: number): Promise<PodStats> {
  return poll(bench, 2000, async () => {
    if (Date.now() < time) return undefined;
    const summary = await bench.client.request<{ pods: PodStats[] }>({
      path: `/api/v1/nodes/${spec?.nodeName}/proxy/stats/summary`,
      query: { only_cpu_and_memory: true },
    });
    return summary.pods.find(
      ({ podRef, cpu }) => podRef.uid === metadata.uid && Date.parse(cpu.time) >= time,
    );
  });
}
