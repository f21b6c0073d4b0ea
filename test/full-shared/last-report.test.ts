// What becomes of a task whose report of its end meets a state that is already final.
import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, test } from 'vitest';
import { soon } from '../support/airflow.ts';
import { localCluster } from '../support/local-cluster.ts';
import { dagFiles } from '../support/queued-runs.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

describe.for(['kubernetes', 'celery'])('under the %s executor', (executor) => {
  let team: SharedAirflow;

  beforeAll(async () => {
    team = await sharedAirflow(await localCluster(), {
      dags: dagFiles('test/full-shared/dags/reported.py'),
      spec: { executor: { [executor]: {} } },
    });
  });

  async function uploadedLogOf(dag: string) {
    const run = await team.trigger(dag, randomUUID());
    expect(await run.end()).toBe('success');
    return soon(async () => {
      const log = await run.log('work');
      expect(log).toContain('s3://');
      return log;
    });
  }

  test('a report that is repeated counts as heard, so the callback runs', async () => {
    expect(await uploadedLogOf('repeated')).toContain('the callback ran');
    await soon(async () => expect(await team.pods('task')).toEqual([]));
  });

  test('a report that is refused does not cost the log', async () => {
    expect(await uploadedLogOf('refused')).toContain('too late to fail');
  });
});
