import { expect, test } from 'vitest';
import { taskLogs } from './step.ts';

/** A step on a platform with no object store, so that the cluster's `taskLogs` can't work. */
const stepWith = (lastConnection) => ({
  cluster: { metadata: { name: 'demo' }, spec: { taskLogs: { type: 'stackland-storage' } } },
  controller: { settings: {}, buckets: { find: () => undefined } },
  child: () => lastConnection,
  keep: () => undefined,
});

test('settings that never worked add nothing to pods', async () => {
  const { reason, value } = await taskLogs(stepWith(undefined));
  expect(reason.name).toBe('NoObjectStore');
  expect(value.pods).toEqual({});
});

test('settings that stop working leave pods with the last connection', async () => {
  const { is, value } = await taskLogs(stepWith({ metadata: { name: 'demo-log-connection' } }));
  expect(is).toBe('stalled');
  expect(value.pods.container.env).toContainEqual({
    name: 'AIRFLOW_CONN_PLENUM_LOGS',
    valueFrom: { secretKeyRef: { name: 'demo-log-connection', key: 'connection' } },
  });
});
