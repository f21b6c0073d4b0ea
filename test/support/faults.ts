// What the tests of faults on real pods share.
import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { isServing } from '../../src/kube/pod-state.ts';
import * as kube from '../../src/kube/resources.ts';
import { plenumNamespace } from '../../src/local/local-cluster.ts';
import { newAirflow, soon } from './airflow.ts';
import type { LocalKubernetes } from './local-cluster.ts';
import { dagFiles } from './queued-runs.ts';
import { fileOf, queueIn, shell } from './tasks.ts';

const dagTasks = ['hold', 'step0', 'step1', 'step2'];

export const eachOnce = Object.fromEntries([...dagTasks, 'queued'].map((name) => [name, 1]));

export type FaultTarget = Awaited<ReturnType<typeof startFaultTarget>>;

/** A new cluster and its namespace's queue, with ways to break their parts and the platform's. */
export async function startFaultTarget(kubernetes: LocalKubernetes) {
  const dags = dagFiles('test/support/steady_dags.py');
  const team = await newAirflow(kubernetes, 'faults', { dags });
  const { namespace } = team;
  const queue = queueIn(kubernetes.client, namespace);

  const podsOf = (component: string) =>
    kubernetes.client.list(kube.pods, {
      namespace: ['operator', 'object-store'].includes(component) ? plenumNamespace : namespace,
      labelSelector: `app.kubernetes.io/component=${component}`,
    });
  const inPod = ({ metadata }, script: string) =>
    kubernetes.kubectl(['-n', metadata.namespace, 'exec', metadata.name, '--', 'sh', '-c', script]);
  const scale = (resource, ref, replicas: number) =>
    kubernetes.client.patch(resource, ref, { spec: { replicas } });

  /** With SIGKILL. Returns once its replacement is ready. */
  async function kill(component: string) {
    const [pod] = await podsOf(component);
    await inPod(pod, 'kill -KILL -1');
    await kubernetes.client.delete(kube.pods, pod.metadata, { gracePeriodSeconds: 1 });
    await soon(async () => {
      const others = (await podsOf(component)).filter(({ metadata }) => metadata.uid !== pod.metadata.uid);
      expect(others.map(isServing)).toEqual([true]);
    });
  }

  /** Causes `fault` while a DAG and a Task run, which must then succeed. Returns how often each task ran. */
  async function runsThrough(fault: () => Promise<unknown>, { retries = 0 } = {}) {
    const id = `run-${randomUUID().slice(0, 8)}`;
    const history = async () => Number(await team.sql('SELECT count(*) FROM dag_run'));
    const earlier = await history();
    const run = await team.trigger(retries ? 'retrying' : 'steady', id);
    await queue.task(id, {
      retries,
      container: shell('until [ -e /shared/go ]; do sleep 0.5; done; echo done'),
    });
    await queue.until(id, { state: 'Running' });
    await soon(async () => expect((await run.task('hold')).state).toBe('running'));

    await fault();

    await soon(run.open);
    const task = await soon(async () => {
      for (const pod of await queue.pods()) await inPod(pod, 'touch /shared/go');
      return queue.until(id, { state: 'Succeeded', attached: expect.any(Array) }, 3);
    });
    expect(await run.end()).toBe('success');
    await team.reaches('Ready', 'Ready');
    expect(await history()).toBe(earlier + 1);
    await soon(async () => expect(await run.log('hold', retries + 1)).toContain('held to the end'));
    await soon(async () =>
      expect(await fileOf(kubernetes.client, await queue.get(id), 'main.log')).toContain('done'),
    );
    // A pod that failed is kept for a while, to be looked at. Waiting that out would hide the failure.
    const failed = await soon(async () => {
      const left = [...(await team.pods('task')), ...(await queue.pods())];
      expect(left.filter(({ status }) => status.phase !== 'Failed')).toEqual([]);
      return left.map(({ metadata }) => metadata.name);
    });
    expect(retries ? [] : failed).toEqual([]);
    // Or the next run would take them for its own.
    for (const name of failed) await kubernetes.client.delete(kube.pods, { namespace, name });

    const executed = (
      await team.sql(`SELECT split_part(key, ' ', 3) FROM variable WHERE key LIKE 'ran ${id} %'`)
    ).split('\n');
    const counts = dagTasks.map((name) => [name, executed.filter((each) => each === name).length]);
    return { ...Object.fromEntries(counts), queued: task.status.attempts };
  }

  return { team, queue, podsOf, inPod, scale, kill, runsThrough };
}
