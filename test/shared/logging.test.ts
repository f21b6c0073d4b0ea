// A real shipper in every pod, and a collector that it sends to.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { isServing } from '../../src/kube/pod-state.ts';
import { pods } from '../../src/kube/resources.ts';
import { soon } from '../support/airflow.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { logCollector, loggingDags, spoken, vault, type LogCollector } from '../support/log-collector.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

const runId = `shipped-${Date.now()}`;
let kubernetes: LocalKubernetes;
let collector: LogCollector;
let cluster: SharedAirflow;
let run: Awaited<ReturnType<SharedAirflow['trigger']>>;
let warmPod: string;

beforeAll(async () => {
  kubernetes = await localCluster();
  collector = await logCollector(kubernetes);
  cluster = await sharedAirflow(kubernetes, {
    dags: loggingDags,
    spec: {
      logging: { sidecar: collector.sidecar },
      // Airflow then deletes a task's log file once it is uploaded.
      env: [vault],
      components: { triggerer: { logging: { level: 'DEBUG' } } },
      executor: { kubernetes: { warmPods: 1 } },
    },
  });
  warmPod = await soon(async () => {
    const [pod] = (await cluster.pods('warm')).filter((each) => isServing(each) && each.spec?.initContainers);
    if (!pod) throw new Error('No warm pod with a shipper is ready.');
    return pod.metadata.name;
  });
  run = await cluster.trigger('shipped', runId);
});

afterAll(() => collector.close());

test.each(['warm', 'new'])('all that a task prints in a %s pod arrives, once and masked', async (task) => {
  const last = await collector.receives({ run_id: runId, task_id: task, event: 'last line' });
  expect(last).toMatchObject({
    dag_id: 'shipped',
    try_number: 1,
    map_index: -1,
    level: 'info',
    cluster: 'shared',
    namespace: 'shared',
    component: 'task',
  });
  expect(last.pod === warmPod).toBe(task === 'warm');
  expect(await collector.printedBy(runId, task)).toEqual(spoken);

  // The supervisor's own last line, after the upload.
  await collector.receives({ pod: last.pod, event: 'Workload finished' });
  expect(await run.log(task)).toContain('last line');
});

test('PID 1 reaps orphans and passes a signal on, and what the task then says arrives', async () => {
  const task = { run_id: runId, task_id: 'await_signal' };
  const { pod, event } = await collector.receives({ ...task, event: expect.stringContaining('an orphan') });
  expect(event).toBe('an orphan was reaped by PID 1');
  expect(await output(kubernetes.kubectl(['-n', cluster.namespace, 'logs', pod as string]))).toContain(event);

  await kubernetes.client.delete(pods, { namespace: cluster.namespace, name: pod as string });
  await collector.receives({ ...task, event: 'got SIGTERM' });
});

test('the shipper keeps no task pod alive', async () => {
  await run.end();
  await soon(async () =>
    expect((await cluster.pods('task')).filter(({ status }) => status?.phase === 'Running')).toEqual([]),
  );
});

test("each component's lines arrive, at its own level", async () => {
  await collector.receives({ component: 'scheduler', logger: expect.stringMatching(/^airflow\.jobs/) });
  await collector.receives({ component: 'api-server', logger: 'http.access' });
  await collector.receives({
    component: 'dag-processor',
    dag_file: 'shipped.py',
    event: 'the file was parsed',
  });

  const lines = await collector.lines();
  const debugging = lines.filter(({ level }) => level === 'debug').map(({ component }) => component);
  expect(new Set(debugging)).toEqual(new Set(['triggerer']));
  expect(JSON.stringify(lines)).not.toContain('hunter2');
});
