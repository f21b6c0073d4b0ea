import { tasks } from '../src/api/tasks/task.ts';
import { isServing } from '../src/kube/pod-state.ts';
import { deployments, leases, pods } from '../src/kube/resources.ts';
import { kubectl, plenumNamespace } from '../src/local/local-cluster.ts';
import type { Benchmark } from './benchmark.ts';
import { against, series } from './figures.ts';
import { poll, stopwatch } from './waiting.ts';
import { watched } from './watched.ts';

const operator = { namespace: plenumNamespace, name: 'plenum' };
const replicas = { namespace: plenumNamespace, labelSelector: 'app.kubernetes.io/component=operator' };

/** From a signal to the leader until the other replica has acted on a Task that was created just after it. */
export const failover: Benchmark = async function* (bench) {
  const { client, cluster } = bench;
  const namespace = await bench.namespace('failover');
  const queue = await watched(bench, tasks, namespace);
  const spec = tasks.spec.parse({ container: { image: 'unused' }, hold: true });

  async function measure(signal: 'TERM' | 'STOP', round: number): Promise<number> {
    await poll(
      bench,
      500,
      async () => (await client.list(pods, replicas)).map(isServing).join() === 'true,true',
    );
    const holder = async (): Promise<string | undefined> =>
      (await client.get(leases, operator))?.spec?.holderIdentity;
    const leader = await poll(bench, 100, holder);
    const [name = ''] = leader.split('_');
    await kubectl(cluster, [
      '-n',
      plenumNamespace,
      'exec',
      name,
      '--',
      'sh',
      '-c',
      `kill -${signal} -1`,
    ]).catch(() => {});
    const elapsed = stopwatch();
    const { metadata } = await client.create(tasks, {
      metadata: { namespace, name: `${signal.toLowerCase()}-${round}` },
      spec,
    });
    await queue.until(() => queue.cache.get(metadata)?.status !== undefined);
    const seconds = elapsed();
    if ((await holder()) === leader) throw new Error('The leader did not stop.');
    await client.delete(pods, { namespace: plenumNamespace, name }, { gracePeriodSeconds: 1 });
    return seconds;
  }

  const before = (await client.get(deployments, operator))?.spec?.replicas;
  await client.patch(deployments, operator, { spec: { replicas: 2 } });
  const [stopped, frozen]: [number[], number[]] = [[], []];
  try {
    for (let round = 0; round < (bench.size ?? 3); round++) {
      stopped.push(await measure('TERM', round));
      frozen.push(await measure('STOP', round));
    }
  } finally {
    await client.patch(deployments, operator, { spec: { replicas: before } });
  }
  yield {
    title: 'Until the other replica acts',
    unit: 's',
    ...against(series('the leader is asked to stop', stopped), series('the leader freezes', frozen)),
    aims: [{ aim: 'within 20 s', met: Math.max(...frozen) <= 20 }],
  };
};
