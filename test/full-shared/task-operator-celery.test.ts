// Both operators on a Celery worker, which has a service account of its own.
import { afterAll, beforeAll, test } from 'vitest';
import { soon } from '../support/airflow.ts';
import { localCluster } from '../support/local-cluster.ts';
import { counting, dagFiles, numbersIn, queuedRuns } from '../support/queued-runs.ts';
import { sharedAirflow } from '../support/shared-airflow.ts';

let runs: ReturnType<typeof queuedRuns>;

beforeAll(async () => {
  const kubernetes = await localCluster();
  const cluster = await sharedAirflow(kubernetes, {
    dags: dagFiles('test/shared/dags/queued.py', 'test/shared/dags/launched.py'),
    spec: {
      executor: { celery: { workerGroups: { default: { concurrency: 3 } } } },
    },
  });
  runs = queuedRuns(kubernetes, cluster);
});

afterAll(() => runs?.remove());

test.concurrent('TaskOperator runs a Task, and shows each line once', async ({ expect }) => {
  const run = await runs.start('chatty');
  await runs.openGate(await run.waitsFor());
  expect(await run.end()).toBe('success');
  await soon(async () => expect(numbersIn(await run.lines())).toEqual(counting(40)));
});

test.concurrent('KubernetesPodOperator runs, deferred too', async ({ expect }) => {
  const run = await runs.start('launched');
  expect(await run.end()).toBe('success');
  for (const name of ['attended', 'deferred']) {
    await soon(async () =>
      expect(await run.log(name)).toMatch(new RegExp(`\\[base\\][^"]* the ${name} pod ran`)),
    );
  }
});
