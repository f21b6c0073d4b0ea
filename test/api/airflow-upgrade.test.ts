// The order of an upgrade's stages, and each way out of it. The tests play each Job's pod.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import * as kube from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { reportOn, startPlatform } from './airflow-fixture.ts';

let platform, client, workloads;

beforeAll(async () => {
  platform = await startPlatform();
  ({ workloads } = platform);
  ({ client } = platform.plane);
  await platform.runOperator();
});
afterAll(() => platform.stop());

const storage = {
  type: 's3',
  s3: { bucket: 'vault', endpointUrl: 'http://127.0.0.1:1', credentialsSecretRef: { name: 'vault' } },
};
const vaultKey = { 'access-key-id': 'id', 'secret-access-key': 'key' };
const components = ['api-server', 'dag-processor', 'scheduler', 'triggerer'];
const allAt = (version) => components.map((component) => `${component} ${version}`);
const baseOf = (job) => job.spec.template.spec.containers[0];

/** Airflow's Deployments that have replicas, each with its version. */
async function running(cluster) {
  return (await cluster.list(kube.deployments))
    .filter(({ spec }) => spec.replicas > 0 && spec.template.spec.containers[0].name === 'base')
    .map(
      ({ metadata, spec }) =>
        `${metadata.name.slice(5)} ${spec.template.spec.containers[0].image.split(':')[1].split('-')[0]}`,
    )
    .toSorted();
}

async function served(spec = {}) {
  const cluster = await platform.draft();
  await cluster.setSecret('vault', vaultKey);
  await cluster.apply({ version: '3.1.8', database: { backup: { storage } }, ...spec });
  await cluster.reaches('Ready');
  cluster.inside.holdsJobs = true;
  return cluster;
}

async function untilBackup(cluster) {
  await cluster.patch({ version: '3.3.2' });
  await workloads.endJob(await cluster.runningJob('migration'));
  return cluster.runningJob('backup');
}

describe('a new version', { concurrent: true }, () => {
  test("is tried with the DAG processor's settings and identity, but not its sidecar or the admin's password", async () => {
    const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
    const podTemplate = { spec: { containers: [{ name: 'proxy', image: 'proxy', securityContext }] } };
    const cluster = await served({
      components: { dagProcessor: { env: [{ name: 'REGION', value: 'eu' }], podTemplate } },
    });
    await cluster.setSecret('team', { WAREHOUSE: 'hunter2' });
    await cluster.patch({
      version: '3.3.2',
      envFrom: [{ secretRef: { name: 'team' } }],
      volumes: [{ name: 'keys', secret: { secretName: 'team' } }],
      volumeMounts: [{ name: 'keys', mountPath: '/keys' }],
    });
    const { spec } = (await cluster.runningJob('migration')).spec.template;
    expect(spec).toMatchObject({ serviceAccountName: 'demo-dag-processor', containers: [{ name: 'base' }] });
    expect(spec.containers[0].env).toContainEqual({ name: 'REGION', value: 'eu' });
    expect(JSON.stringify(spec)).not.toContain('demo-admin');
    const env = Object.fromEntries(spec.containers[0].env.map(({ name, value }) => [name, value]));
    expect(env.PLENUM_SECRET_VARIABLES.split(',')).toContain('WAREHOUSE');
    expect(JSON.parse(env.PLENUM_SECRET_MOUNTS)).toContain('/keys');
  });

  test('is not tried while the settings of any pod are refused or name what is missing, but an upgrade that has begun goes on', async () => {
    const cluster = await served();
    await cluster.setSecret('owned', { AIRFLOW__CORE__FERNET_KEY: 'key' });
    const importing = (name) => ({ envFrom: [{ secretRef: { name } }] });
    const base = { version: '3.3.2', database: { backup: { storage } } };
    const migrations = await cluster.list(kube.jobs, 'migration');
    for (const [spec, reason] of [
      [importing('demo-keys'), 'KeysExposed'],
      [{ components: { scheduler: importing('owned') } }, 'OwnedSetting'],
      [{ executor: { kubernetes: { queues: { big: importing('owned') } } } }, 'OwnedSetting'],
      [{ executor: { celery: { workerGroups: { big: importing('owned') } } } }, 'OwnedSetting'],
      [{ components: { triggerer: importing('absent') } }, 'SecretNotFound'],
      [
        {
          executor: {
            celery: { workerGroups: { big: { envFrom: [{ configMapRef: { name: 'absent' } }] } } },
          },
        },
        'ConfigMapNotFound',
      ],
    ] as const) {
      await cluster.apply({ ...base, ...spec });
      await cluster.shows('Ready', reason);
      expect(await cluster.list(kube.jobs, 'migration')).toEqual(migrations);
    }
    expect(await running(cluster)).toEqual(allAt('3.1.8'));

    await cluster.apply(base);
    const backup = await untilBackup(cluster);
    await cluster.patch(importing('demo-keys'));
    await cluster.shows('Ready', 'KeysExposed');
    await workloads.endJobWithReport(backup, reportOn('before', 'upgrade', Date.now()));
    await workloads.endJob(await cluster.runningJob('migration'));
    await cluster.until(({ status }) => expect(status.version).toBe('3.3.2'));
  });

  test('that Plenum has not been tested with is called so', async () => {
    const cluster = await served({ version: '3.2.0', image: 'registry.example/airflow:3.2.0' });
    await cluster.shows('ImageResolved', 'UntestedVersion');
    expect(JSON.stringify((await cluster.get()).status.conditions)).toContain('only with 3.1.8 and 3.3.2');
  });

  test('is tried, and then Airflow drains, is backed up, is migrated and starts again', async () => {
    const cluster = await served();
    const task = await cluster.addPod('task', 'busy', { phase: 'Running' });
    await cluster.patch({ version: '3.3.2' });
    const trial = await cluster.runningJob('migration');
    expect(baseOf(trial)).toMatchObject({ image: expect.stringMatching(/:3.3.2-python3.12$/) });
    expect(baseOf(trial).args.at(-1)).toBe('trial');
    expect(await running(cluster)).toEqual(allAt('3.1.8'));

    await workloads.endJob(trial);
    await cluster.until(({ status }) => expect(status.drain?.tasks).toEqual(['busy']));
    const later = await cluster.addPod('task', 'later', { phase: 'Running' });
    await cluster.requestSync();
    expect(await running(cluster), 'it schedules while the first task runs').toEqual(allAt('3.1.8'));

    await client.delete(kube.pods, task.metadata);
    await eventually(async () =>
      expect(await running(cluster)).toEqual(allAt('3.1.8').filter((it) => !it.startsWith('scheduler'))),
    );
    expect((await cluster.shows('Ready', 'Draining')).phase).toBe('Provisioning');
    expect(await cluster.list(kube.jobs, 'backup')).toEqual([]);

    await client.delete(kube.pods, later.metadata);
    const backup = await cluster.runningJob('backup');
    expect(await running(cluster)).toEqual([]);
    expect(JSON.stringify(baseOf(backup).env)).toContain('\\"airflowVersion\\":\\"3.1.8\\"');

    await workloads.endJobWithReport(backup, reportOn('before', 'upgrade', Date.now()));
    const migration = await cluster.runningJob('migration');
    expect(baseOf(migration).args.at(-1)).toBe('migration');
    expect((await cluster.get()).status).toMatchObject({ version: '3.1.8', upgrade: { backup: 'before' } });

    await workloads.endJob(migration);
    const status = await cluster.reaches('Ready');
    expect(status).toMatchObject({ version: '3.3.2', backups: { newest: [{ name: 'before' }] } });
    expect(status.upgrade).toBeUndefined();
    expect(await running(cluster)).toEqual(allAt('3.3.2'));
  });

  test('stops nothing while its image or the place for its backup is wrong', async () => {
    const cluster = await served();
    await client.delete(kube.secrets, { namespace: cluster.namespace, name: 'vault' });
    await cluster.patch({ version: '3.3.2' });
    await cluster.shows('MigrationReady', 'SecretNotFound');
    await cluster.setSecret('vault', vaultKey);
    await workloads.endJob(await cluster.runningJob('migration'), 'The image holds Airflow 3.2.0.');
    expect((await cluster.shows('Ready', 'JobFailed')).message).toContain('holds Airflow 3.2.0');
    expect(await running(cluster)).toEqual(allAt('3.1.8'));
  });

  test('whose backup fails is not migrated to, and can be given up', async () => {
    const cluster = await served({ executor: { celery: {} } });
    await workloads.endJob(await untilBackup(cluster), 'The bucket is full.');
    const { phase, message } = await cluster.shows('Ready', 'BackupFailed');
    expect([phase, await running(cluster)]).toEqual(['Failed', []]);
    expect(message).toMatch(/bucket is full.*nothing was migrated.*back to 3\.1\.8/s);

    await cluster.patch({ version: '3.1.8' });
    expect((await cluster.reaches('Ready')).upgrade).toBeUndefined();
    expect(await running(cluster)).toEqual([...allAt('3.1.8'), 'worker-default 3.1.8']);
  });

  test('whose migration fails names the backup, and the old one returns only if it still knows the schema', async () => {
    const cluster = await served();
    await workloads.endJobWithReport(await untilBackup(cluster), reportOn('before', 'upgrade', Date.now()));
    await workloads.endJob(await cluster.runningJob('migration'), 'The disk is full.');
    const { phase, message } = await cluster.shows('Ready', 'UpgradeFailed');
    expect(phase).toBe('Failed');
    expect(message).toMatch(/disk is full.*The backup "before"/s);

    await cluster.patch({ version: '3.1.8' });
    const check = await cluster.runningJob('migration');
    expect([baseOf(check).image, await running(cluster)]).toEqual([
      expect.stringMatching(/:3.1.8-python3.12$/),
      [],
    ]);
    await workloads.endJob(check);
    await cluster.reaches('Ready');
    expect(await running(cluster)).toEqual(allAt('3.1.8'));
  });

  test('that is older is refused before anything stops', async () => {
    const cluster = await served({ version: '3.3.2' });
    await cluster.patch({ version: '3.1.8' });
    expect(await cluster.shows('Ready', 'DowngradeRefused')).toMatchObject({
      phase: 'Failed',
      message: expect.stringContaining('back to 3.3.2'),
    });
    expect(await running(cluster)).toEqual(allAt('3.3.2'));
    await cluster.patch({ version: null });
    expect((await cluster.reaches('Ready')).version).toBe('3.3.2');
  });
});
