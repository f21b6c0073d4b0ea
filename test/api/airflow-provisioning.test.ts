import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import * as kube from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { startPlatform } from './airflow-fixture.ts';

let platform, client, workloads;

beforeAll(async () => {
  platform = await startPlatform();
  ({ workloads } = platform);
  ({ client } = platform.plane);
  await platform.runOperator();
});
afterAll(() => platform.stop());

const names = (objects) => objects.map(({ metadata }) => metadata.name).toSorted();

const fromSecret = (name, key) => ({ name: 'FROM_SECRET', valueFrom: { secretKeyRef: { name, key } } });

describe('a cluster of its own', { concurrent: true }, () => {
  test('no component starts before the migration has ended, and its expired Job is not run again', async () => {
    const cluster = await platform.draft();
    cluster.inside.holdsJobs = true;
    await cluster.apply();
    await cluster.shows('DAGsSynced', 'Synced');
    expect(await cluster.shows('Ready', 'Migrating')).toMatchObject({ phase: 'Provisioning' });
    expect(names(await cluster.list(kube.deployments))).toEqual(['demo-dag-server']);

    const job = await cluster.runningJob('migration');
    expect(job.spec.ttlSecondsAfterFinished).toBe(600);
    await workloads.endJob(job);
    await cluster.reaches('Ready');
    const generations = (await cluster.list(kube.deployments)).map(({ metadata }) => metadata.generation);
    expect(generations).toEqual([1, 1, 1, 1, 1]);

    await client.delete(kube.jobs, job.metadata);
    await cluster.patch({ config: { core: { parallelism: 4 } } });
    await cluster.reaches('Ready');
    expect(await cluster.list(kube.jobs)).toEqual([]);
  });

  test('a failed migration shows its last words, and runs again once deleted or once the spec is mended', async () => {
    const cluster = await platform.draft();
    cluster.inside.holdsJobs = true;
    await cluster.apply();
    const first = await cluster.runningJob('migration');
    await workloads.endJob(first, 'Traceback\nValueError: no such pool');
    await cluster.reaches('Failed');
    await eventually(async () =>
      expect((await cluster.shows('MigrationReady', 'JobFailed')).message).toContain(
        'ValueError: no such pool',
      ),
    );

    await client.delete(kube.jobs, first.metadata);
    const second = await cluster.runningJob('migration');
    await cluster.shows('MigrationReady', 'Migrating');
    await workloads.endJob(second, 'The same again');
    await cluster.reaches('Failed');

    cluster.inside.holdsJobs = false;
    await cluster.patch({ env: [{ name: 'MENDED', value: 'yes' }] });
    await cluster.reaches('Ready');
    expect(await client.get(kube.jobs, second.metadata)).toBeUndefined();
  });

  test('an unknown version names those on offer, and heals once mended', async () => {
    const cluster = await platform.draft();
    await cluster.apply({ version: '9.9.9' });
    expect(await cluster.shows('ImageResolved', 'UnknownVersion')).toMatchObject({
      phase: 'Failed',
      message: expect.stringContaining('one of 3.1.8'),
    });
    expect(await cluster.list(kube.jobs)).toEqual([]);
    await cluster.patch({ version: '3.1.8' });
    expect(await cluster.reaches('Ready')).toMatchObject({ version: '3.1.8' });
  });

  test('a missing Secret, then a missing key, is waited for by name', async () => {
    const cluster = await platform.draft();
    await cluster.apply({ env: [fromSecret('warehouse', 'token')] });
    await cluster.shows('DAGsSynced', 'Synced');
    expect(await cluster.shows('Ready', 'SecretNotFound')).toMatchObject({
      phase: 'Provisioning',
      message: expect.stringContaining('"warehouse"'),
    });
    await cluster.setSecret('warehouse', { other: 'x' });
    expect((await cluster.shows('Ready', 'SecretKeyNotFound')).message).toContain('"token"');
    await cluster.setSecret('warehouse', { token: 'x' });
    await cluster.reaches('Ready');
  });

  test("a name that is taken is reported, and the other's object is left alone", async () => {
    const cluster = await platform.draft();
    const theirs = await cluster.setConfigMap('demo-task-template', { theirs: 'yes' });
    await cluster.apply();
    expect(await cluster.shows('Ready', 'NameTaken')).toMatchObject({
      phase: 'Failed',
      message: expect.stringContaining('ConfigMap demo-task-template'),
    });
    expect(await client.get(kube.configMaps, theirs.metadata)).toEqual(theirs);
    await client.delete(kube.configMaps, theirs.metadata);
    await cluster.reaches('Ready');
  });

  test('each change reaches only the pod templates that it concerns', async () => {
    const cluster = await platform.draft();
    await cluster.setSecret('warehouse', { token: '1', unrelated: '1' });
    await cluster.setConfigMap('tuning', { level: '1', unrelated: '1' });
    await cluster.setSecret('marker', { value: '1' });
    await cluster.setConfigMap('marker', { value: '1' });
    const level = { name: 'LEVEL', valueFrom: { configMapKeyRef: { name: 'tuning', key: 'level' } } };
    const envFrom = [{ secretRef: { name: 'marker' } }, { configMapRef: { name: 'marker' } }];
    await cluster.apply({
      components: {
        triggerer: { env: [fromSecret('warehouse', 'token')] },
        dagProcessor: { env: [level] },
        apiServer: { podTemplate: { spec: { containers: [{ name: 'base', envFrom }] } } },
      },
    });
    await cluster.reaches('Ready');
    const patching = (spec) => cluster.changedBy(() => cluster.patch(spec));
    const env = [{ name: 'A', value: 'b' }];

    expect(await patching({ components: { scheduler: { env } } })).toEqual(['scheduler']);
    expect(await patching({ executor: { kubernetes: { env } } })).toEqual(['task']);
    expect(await patching({ dags: { git: { ref: 'v2' } } })).toEqual(['dag-server']);
    expect(await patching({ config: { core: { parallelism: 4 } } })).toEqual([
      'api-server',
      'cleanup',
      'dag-processor',
      'scheduler',
      'task',
      'triggerer',
    ]);
    expect(
      await cluster.changedBy(() => cluster.setSecret('warehouse', { token: '2', unrelated: '1' })),
    ).toEqual(['triggerer']);
    expect(
      await cluster.changedBy(() => cluster.setConfigMap('tuning', { level: '2', unrelated: '1' })),
    ).toEqual(['dag-processor']);

    // A watch keeps its order, so whoever has seen the marker has seen the unrelated key.
    const unrelatedSecretKey = await cluster.changedBy(async () => {
      await cluster.setSecret('warehouse', { token: '2', unrelated: '2' });
      await cluster.setSecret('marker', { value: '2' });
    });
    const unrelatedConfigMapKey = await cluster.changedBy(async () => {
      await cluster.setConfigMap('tuning', { level: '2', unrelated: '2' });
      await cluster.setConfigMap('marker', { value: '2' });
    });
    expect([unrelatedSecretKey, unrelatedConfigMapKey]).toEqual([['api-server'], ['api-server']]);
  });
});
