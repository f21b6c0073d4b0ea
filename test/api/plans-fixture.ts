import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect } from 'vitest';
import { KubeClient } from '../../src/kube/client.ts';
import { systemClock } from '../../src/kube/clock.ts';
import { deployments, events } from '../../src/kube/resources.ts';
import { collect } from '../../src/programs/collector/collect.ts';
import { startPlans } from '../../src/plans/controller.ts';
import { startTaskQueue } from '../../src/tasks/queue.ts';
import { startControlPlane, type ControlPlane, type RunningControllers } from '../support/control-plane.ts';
import { everything, plansIn } from '../support/plans.ts';
import { kubeletFor, queueIn, toolbox } from '../support/tasks.ts';
import { unplaced } from '../support/unplaced.ts';

// Importing this gives a test file plans and the queue on a real API server.
export let plane: ControlPlane;
export let operator: RunningControllers;
let scratch: string;

const startOperator = (options = {}) =>
  plane.runControllers(
    (runtime, settings) =>
      startPlans(runtime, { settings, ...startTaskQueue(runtime, { settings, placement: unplaced }) }),
    options,
  );

export async function restartOperator({ meanwhile = async () => {}, ...options } = {}) {
  await operator.stop();
  await meanwhile();
  operator = await startOperator(options);
}

beforeAll(async () => {
  plane = await startControlPlane({ values: ['objectStore.bundled.enabled=false'] });
  operator = await startOperator();
  scratch = await mkdtemp(join(tmpdir(), 'plenum-plans-'));
});

afterAll(async () => {
  await operator?.stop();
  await Promise.all([plane?.stop(), scratch && rm(scratch, { recursive: true })]);
});

export async function newNamespace(rules = [everything]) {
  const { client } = plane;
  const namespace = await plane.createNamespace('plans');
  const user = plansIn(client, namespace);
  const queue = queueIn(client, namespace);
  const kubelet = kubeletFor(client, namespace);
  await user.grant(rules);

  /** The Task that runs a plan task's container, once it has a pod. */
  async function taskOf(plan: string, name: string) {
    const { status } = await user.until(plan, {
      tasks: { [name]: { state: 'Running', task: expect.any(String) } },
    });
    return queue.until(status.tasks[name].task, { state: 'Pending' });
  }

  /** Plays the pod: its container writes the file, and the real collector stores it, as the plan's account. */
  async function store(task, content: string) {
    const order = JSON.parse(task.spec.container.args.at(-1));
    const root = await mkdtemp(join(scratch, 'shared-'));
    const path = order.path.replace('/shared', root);
    await writeFile(path, content);
    const account = new KubeClient(
      await plane.connectAs(namespace, task.spec.podTemplate.spec.serviceAccountName),
    );
    await collect({ ...order, path }, { client: account, clock: systemClock, root });
  }

  return {
    ...user,
    queue,
    kubelet,
    taskOf,
    store,
    async runPipe(this: void, plan: string, name: string, content: string) {
      const task = await taskOf(plan, name);
      await store(task, content);
      await kubelet.exit(task.metadata.name);
      return task;
    },
    async rollOut(this: void, name: string) {
      const { metadata, spec } = await client.get(deployments, { namespace, name });
      const counts = ['replicas', 'updatedReplicas', 'readyReplicas', 'availableReplicas'].map((key) => [
        key,
        spec.replicas,
      ]);
      const status = { observedGeneration: metadata.generation, ...Object.fromEntries(counts) };
      await client.patch(deployments, metadata, { status }, 'status');
    },
    events: async () =>
      (await client.list(events, { namespace, fieldSelector: 'involvedObject.kind=Plan' })).map(
        ({ reason, message }) => `${reason}: ${message}`,
      ),
    writes: () => operator.writes.filter((write) => write.includes(namespace) && !write.endsWith('/events')),
  };
}

export const configMap = (name, data = {}, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
  data,
});
export const containers = [{ name: 'main', image: toolbox }];
export const deployment = (name, spec = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name },
  spec: {
    selector: { matchLabels: { name } },
    template: { metadata: { labels: { name } }, spec: { containers } },
    ...spec,
  },
});
export const serial = (...names) => ({ multi: { strategy: 'serial', tasks: names } });
export const parallel = (...names) => ({ multi: { strategy: 'parallel', tasks: names } });
export const pipe = (key, resource = 'maker') => ({
  pipe: { file: '/shared/out', key },
  resources: [resource],
});
export const applying = (object, more = {}) => ({
  run: 'a',
  tasks: { a: { resources: ['a'], ...more } },
  resources: { a: object },
});

/** A pipe, then a ConfigMap that names its output. */
export const piped = (params = {}) => ({
  params: { size: 1, note: 'first', ...params },
  run: 'all',
  tasks: { all: serial('make', 'use'), make: pipe('cert'), use: { resources: ['user'] } },
  resources: {
    maker: { image: toolbox, args: ['--size={{ params.size }}'] },
    user: configMap('user', { secret: '{{ pipes.cert }}', note: '{{ params.note }}' }),
  },
});
