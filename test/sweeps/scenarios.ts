// Lives that the sweeps disturb. `phase` runs each part of one, and each scenario returns what came of it.
import { expect } from 'vitest';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import * as kube from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { everything, plansIn } from '../support/plans.ts';
import { queueIn, shell } from '../support/tasks.ts';
import { conditionsOf, masked, stateOf } from './state.ts';

const eventuallySettles = (check) => eventually(check, { seconds: 150, intervalMs: 50 });

export const scenarios = {
  async "a cluster's creation, update and deletion"({ platform, client }, phase) {
    const cluster = await platform.draft();
    const { namespace } = cluster;
    const keys = async () =>
      Object.fromEntries(
        (await cluster.list(kube.secrets)).map(({ metadata, data }) => [metadata.name, data]),
      );
    const seen = [];
    for (const spec of [{}, { executor: { celery: {} }, publicAccess: false, variables: { a: 'b' } }]) {
      let keysAtCrash = {};
      await phase(
        async () => {
          const { metadata } = await cluster.apply(spec);
          await eventuallySettles(async () =>
            expect((await cluster.get()).status).toMatchObject({
              phase: 'Ready',
              observedGeneration: metadata.generation,
            }),
          );
        },
        async () => void (keysAtCrash = await keys()),
      );
      const { 'demo-tls': _withdrawn, ...lasting } = keysAtCrash;
      expect(await keys(), 'no key is made twice').toMatchObject(lasting);
      seen.push(await stateOf(client, namespace), conditionsOf(await cluster.get()));
    }
    await phase(async () => {
      await client.delete(airflowClusters, cluster.ref);
      await eventuallySettles(async () => expect(await cluster.get()).toBeUndefined());
    });
    return [...seen, await stateOf(client, namespace), await cluster.list(kube.pods)];
  },

  async 'the life of a task that succeeds, and of one that is retried'(
    { platform, client, taskPods },
    phase,
  ) {
    const queue = queueIn(client, await platform.plane.createNamespace('queue'));
    const seen = [];
    for (const name of ['plain', 'flaky']) {
      await phase(async () => {
        await queue.task(name, { retries: 1 });
        await queue.until(name, { state: 'Succeeded' }, 150);
        await eventuallySettles(async () => expect(await queue.pods()).toEqual([]));
      });
      const { attempts, failures } = (await queue.get(name)).status;
      seen.push({ attempts, failures, runs: taskPods.runs.get(`${queue.namespace}/${name}`) });
    }
    expect(seen.map(({ runs }) => runs)).toEqual([1, 2]);
    return seen;
  },

  async 'a plan with a pipe'({ platform, client, taskPods }, phase) {
    const namespace = await platform.plane.createNamespace('plans');
    const plans = plansIn(client, namespace);
    await plans.grant([everything]);
    const configMap = (name, data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data });
    await phase(async () => {
      await plans.apply('setup', {
        run: 'all',
        resources: {
          maker: shell('true'),
          settings: configMap('settings', { key: '{{ pipes.key }}' }),
          scratch: configMap('scratch', {}),
        },
        tasks: {
          all: { multi: { tasks: ['key', 'deploy', 'tidy'] } },
          key: { pipe: { file: '/shared/key', key: 'key' }, resources: ['maker'] },
          deploy: { resources: ['settings', 'scratch'] },
          tidy: { delete: {}, resources: ['scratch'] },
        },
      });
      await plans.until('setup', { state: 'Succeeded' }, 150);
      await eventuallySettles(async () => expect(await client.list(kube.pods, { namespace })).toEqual([]));
    });
    const runs = [...taskPods.runs].filter(([key]) => key.startsWith(`${namespace}/`));
    expect(
      runs.map(([, count]) => count),
      'the pipe runs once',
    ).toEqual([1]);
    return [
      await stateOf(client, namespace, [kube.configMaps, kube.secrets]),
      masked(
        (await client.list(tasks, { namespace })).map(({ status }) => status.state),
        namespace,
      ),
    ];
  },
};

export const undisturbed = (act) => act();
