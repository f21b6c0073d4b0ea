// DAGs that launch pods: through the queue with TaskOperator, and directly with KubernetesPodOperator.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, test } from 'vitest';
import { pods } from '../../src/kube/resources.ts';
import { soon } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { counting, dagFiles, numbersIn, queuedRuns } from '../support/queued-runs.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';
import { shell } from '../support/tasks.ts';

let kubernetes: LocalKubernetes;
let cluster: SharedAirflow;
let runs: ReturnType<typeof queuedRuns>;

beforeAll(async () => {
  kubernetes = await localCluster();
  cluster = await sharedAirflow(kubernetes, {
    dags: dagFiles('test/shared/dags/queued.py', 'test/shared/dags/launched.py'),
  });
  runs = queuedRuns(kubernetes, cluster);
});

afterAll(() => runs?.remove());

/** Reports what it was told of its task as its result. The second burst is more than a trigger passes on. */
const echo = `
  plenum() { path=$1; shift; wget -q -O - --header "Authorization: Bearer $(cat $PLENUM_TOKEN_FILE)" "$@" $PLENUM_API_URL/api/v1/addon/$path; }
  seq 1 5
  until [ -e /shared/open ]; do sleep 0.2; done
  plenum report --header 'Content-Type: application/json' --post-data "{\\"result\\": $(plenum task)}" > /dev/null
  seq 6 2000; printf 'é 100%%s, unended'`;

test.concurrent(
  'a Task waits in the queue, shows each line once, and returns its result',
  async ({ expect }) => {
    const { queue } = runs;
    await queue.kind('echo');
    await queue.subject('by-kind');
    await kubernetes.kubectl(['-n', cluster.namespace, 'delete', 'paddon', 'echo']);
    const run = await runs.start('by_kind');
    await soon(async () =>
      expect((await run.lines()).join('\n'), await run.log('work')).toMatch(/The Task is Postponed: .*echo/),
    );
    await queue.addon('echo', { kinds: ['echo'], container: shell(echo) });

    const task = await run.waitsFor();
    await soon(async () => expect(numbersIn(await run.lines())).toEqual(counting(5)));
    expect(task.spec.priority).toBe(7);
    expect(task.metadata.ownerReferences).toMatchObject([{ uid: (await cluster.get()).metadata.uid }]);
    const pod = await kubernetes.client.get(pods, { namespace: cluster.namespace, name: task.status!.pod! });
    expect(pod?.metadata.labels?.run).toBe(run.id);

    await runs.openGate(task);
    expect(await run.end()).toBe('success');
    expect(await run.xcom('work')).toMatchObject({
      name: task.metadata.name,
      subject: { name: 'by-kind' },
      data: { runs: [{ id: run.id }], text: 'é 100%s' },
    });
    await soon(async () => expect(await run.lines()).toContain('é 100%s, unended'));
    expect(numbersIn(await run.lines())).toEqual(counting(2000));
    expect(await run.log('work')).not.toContain(task.status!.attachmentKey);
  },
);

test.concurrent(
  "KubernetesPodOperator runs, deferred too, and leaves another cluster's pod alone",
  async ({ expect, onTestFinished }) => {
    const { client } = kubernetes;
    const id = randomUUID();
    const labels = { dag_id: 'launched', task_id: 'attended', run_id: id, try_number: '1' };
    const twins = await client.create(pods, {
      metadata: {
        namespace: cluster.namespace,
        name: `twin-${id}`,
        labels: { ...labels, kubernetes_pod_operator: 'True', 'plenum.dev/launched-by': 'twin' },
      },
      spec: {
        // Unfinished, and so fit to be taken over, at no cost.
        schedulingGates: [{ name: 'plenum.dev/test' }],
        securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
        containers: [
          shell('true', {
            name: 'base',
            securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
          }),
        ],
      },
    } as never);
    onTestFinished(async () => {
      await client.delete(pods, twins.metadata);
    });

    const run = await runs.start('launched', id);
    expect(await run.end()).toBe('success');
    for (const name of ['attended', 'deferred']) {
      await soon(async () =>
        expect(await run.log(name)).toMatch(new RegExp(`\\[base\\][^"]* the ${name} pod ran`)),
      );
      expect(await run.log(name)).not.toMatch(/forbidden/i);
    }
    const left = await client.list(pods, {
      namespace: cluster.namespace,
      labelSelector: `run_id=${id},kubernetes_pod_operator`,
    });
    expect(left.map(({ metadata }) => metadata.labels)).toEqual([twins.metadata.labels]);
  },
);
