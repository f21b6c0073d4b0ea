import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { isServing } from '../../src/kube/pod-state.ts';
import { soon } from '../support/airflow.ts';
import { localCluster } from '../support/local-cluster.ts';
import { neighbours, reuseDags } from '../support/reuse.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

let cluster: SharedAirflow;

beforeAll(async () => {
  const heavy = {
    warmPods: 1,
    preload: ['no_such_module', 'colorsys'],
    env: [{ name: 'KIND', value: 'heavy' }],
    resources: { limits: { memory: '3Gi' } },
  };
  const queues = { heavy, shared: { reuse: { idleFor: '20s' } } };
  cluster = await sharedAirflow(await localCluster(), {
    dags: reuseDags,
    spec: { executor: { kubernetes: { queues } } },
  });
});

test('a queue’s task starts in a warm pod of its own kind, and one of an unknown queue in a default pod', async () => {
  const waiting = await soon(async () => {
    const pod = (await cluster.pods('warm')).find(
      ({ metadata }) => metadata.labels?.['plenum.dev/queue'] === 'heavy',
    );
    expect(isServing(pod!)).toBe(true);
    return pod!;
  });
  expect(waiting.spec?.containers[0]?.resources?.limits).toEqual({ memory: '3Gi' });
  await soon(async () =>
    expect(await cluster.kubectl('get', 'events', '--field-selector=reason=PreloadFailed')).toContain(
      "Could not preload no_such_module. ModuleNotFoundError: No module named 'no_such_module'",
    ),
  );

  const run = await cluster.trigger('queues', randomUUID());
  expect(await run.end()).toBe('success');
  expect(await run.xcom('heavy')).toMatchObject({
    pod: waiting.metadata.name,
    kind: 'heavy',
    preloaded: true,
  });
  expect(await run.xcom('unserved')).toMatchObject({ kind: null });
});

test('tasks in a reused pod have logs of their own, start clean, and outlive a neighbour’s crash', async () => {
  const held = await neighbours(cluster);
  const [pod] = held.pods;
  expect(held.pods).toEqual([pod, pod]);
  expect(await held.log('left')).not.toContain('right waits');

  const [row, crash] = [
    await cluster.trigger('in_a_row', randomUUID()),
    await cluster.trigger('crash', randomUUID()),
  ];
  expect([await row.end(), await crash.end()]).toEqual(['success', 'failed']);
  expect(await row.xcom('step_3')).toMatchObject({ pod, is_clean: true });
  expect(await crash.task('crash')).toMatchObject({ hostname: pod });
  await soon(async () => expect(await crash.log('crash')).toContain('The task was killed by SIGKILL.'));

  await held.open();
  expect(await held.end()).toBe('success');
  await soon(async () => expect(await held.log('right')).toContain(`right waits in ${pod}`));
});
