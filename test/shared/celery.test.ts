// The shared cluster under Celery, and back.
import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { probeDags, soon, waitingRun } from '../support/airflow.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

let kubernetes: LocalKubernetes;
let team: SharedAirflow;

const routed = `
import socket
from airflow.sdk import dag, task

@dag(schedule=None, is_paused_upon_creation=False)
def routed():
    @task(queue="heavy")
    def where():
        return socket.gethostname()

    where()

routed()
`;
const group = { concurrency: 2 };
const spec = {
  taskLogs: { type: 'stackland-storage' },
  executor: { celery: { workerGroups: { default: group, heavy: { ...group, queues: ['heavy'] } } } },
};
const kubectl = (...args: string[]) => output(kubernetes.kubectl(['-n', team.namespace, ...args]));

beforeAll(async () => {
  kubernetes = await localCluster();
  team = await sharedAirflow(kubernetes, { dags: { ...probeDags, 'routed.py': routed }, spec });
});

test('each task goes to the group of its queue, and no log shows a token or the password', async () => {
  const [plain, heavy] = await Promise.all(
    ['single', 'routed'].map((dag) => team.trigger(dag, randomUUID())),
  );
  expect([await plain.end(), await heavy.end()]).toEqual(['success', 'success']);
  expect((await plain.xcom('look')).pod).toMatch(/^shared-worker-default-/);
  expect(await heavy.xcom('where')).toMatch(/^shared-worker-heavy-/);

  const logs =
    (await team.plenum('logs', 'shared', 'worker')) + (await team.plenum('logs', 'shared', 'scheduler'));
  expect(logs).toContain('Executing workload');
  expect(logs).not.toMatch(/eyJ[\w-]+\.[\w-]+/);
  expect(logs).not.toContain(await team.secret('broker', 'password'));
  expect(await kubectl('exec', 'deploy/shared-broker', '--', 'valkey-cli', 'ping')).toContain('NOAUTH');
});

test('a switch to pods in mid-run runs each task once, and prunes all of Celery', async () => {
  const run = await waitingRun(team);
  await team.edit({ executor: { celery: null, kubernetes: { warmPods: 0 } } });
  await team.reaches('ComponentsReady', 'Draining');
  await soon(async () => expect(await team.pods('scheduler')).toEqual([]));
  await run.open();
  await team.reaches('Ready', 'Ready');
  expect(await run.end()).toBe('success');
  expect(await run.task('wait')).toMatchObject({ try_number: 1 });
  expect((await run.xcom('after')).pod).toMatch(/^gated-after-/);

  const kinds = 'all,secret,sa,role,rolebinding,pdb,networkpolicy';
  await soon(async () =>
    expect(
      await kubectl('get', kinds, '-l', 'app.kubernetes.io/component in (worker,broker)', '-o', 'name'),
    ).toBe(''),
  );
});
