import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { airflowImageCatalogs } from '../../src/api/airflow/catalog.ts';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { controlledBy, secretData, secretValue } from '../../src/kube/objects.ts';
import * as kube from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { git, startPlatform } from './airflow-fixture.ts';

let platform, client, workloads;

beforeAll(async () => {
  platform = await startPlatform();
  ({ workloads } = platform);
  ({ client } = platform.plane);
  await platform.runOperator();
});
afterAll(() => platform.stop());

const falseConditions = ({ conditions }) =>
  conditions.filter(({ status }) => status !== 'True').map(({ type }) => type);
const variable = (template, name) => template.spec.containers[0].env.find((it) => it.name === name)?.value;

describe('a serving cluster', () => {
  let cluster;
  const spec = {
    serviceAccountAnnotations: {
      task: { 'cloud.example/role': 'writer' },
      dagServer: { 'cloud.example/role': 'reader' },
    },
    // The API server respells or drops these, which must not look like drift.
    components: {
      scheduler: {
        resources: { requests: { cpu: '0.5', memory: '1024Mi' } },
        env: [{ name: 'EMPTY', value: '' }],
      },
    },
    dags: { git: { ...git, authSecretRef: { name: 'git-login' } } },
  };
  beforeAll(async () => {
    // The longest name that the schema allows.
    cluster = await platform.draft('a'.repeat(40));
    await cluster.apply(spec);
    await cluster.reaches('Ready');
  });

  test('is Ready on a platform with no domain and no working store, and says what that means', async () => {
    const status = await cluster.reaches('Ready');
    expect(falseConditions(status)).toEqual(['LogStorageReady', 'PublicAccessReady', 'BackedUp']);
    expect(status).not.toHaveProperty('apiServerURL');
    expect((await cluster.shows('PublicAccessReady', 'NoPublicDomain')).message).toContain('plenum open');
    expect(await cluster.list(kube.ingresses)).toEqual([]);
    expect((await cluster.shows('LogStorageReady', 'StorageError')).message).toContain('goes with its pod');
    expect((await cluster.shows('BackedUp', 'StorageError')).message).toContain('count on no backup');
  });

  test('gets no write from an operator restart, or from the same manifest again', async () => {
    await platform.runOperator();
    const { runtime, writes } = platform.operator;
    const reconciles = async () => {
      const { values } = await runtime.metrics.getSingleMetric('plenum_reconcile_duration_seconds').get();
      return values.find(
        (it) => it.metricName.endsWith('_count') && it.labels.controller === 'airflowcluster',
      ).value;
    };
    const before = await reconciles();
    await cluster.apply(spec);
    // An equal manifest wakes nobody, so a label does.
    await client.patch(airflowClusters, cluster.ref, { metadata: { labels: { applied: 'again' } } });
    await eventually(async () => expect(await reconciles()).toBeGreaterThan(before));
    await runtime.idle();
    expect(writes).toEqual([]);
  });

  test('annotates only the service accounts that the spec names', async () => {
    const accounts = await cluster.list(kube.serviceAccounts);
    const roleOf = ({ spec: pod }) =>
      accounts.find(({ metadata }) => metadata.name === pod.serviceAccountName).metadata.annotations[
        'cloud.example/role'
      ];
    const roles = Object.entries(await cluster.templates()).map(([component, it]) => [component, roleOf(it)]);
    expect(Object.fromEntries(roles)).toEqual({ task: 'writer', 'dag-server': 'reader' });
  });

  test("lets the DAG server read its source's Secret and no other", async () => {
    expect((await cluster.child(kube.roles, 'dag-server')).rules).toEqual([
      { apiGroups: [''], resources: ['secrets'], resourceNames: ['git-login'], verbs: ['get'] },
    ]);
  });

  test.for([
    ['database', 5432],
    ['dag-server', 8080],
  ])('opens its %s only to its own pods and the operator', async ([component, port]) => {
    const { spec: policy } = await cluster.child(kube.networkPolicies, component);
    const own = { 'plenum.dev/cluster': cluster.ref.name };
    const operatorLabels = { 'app.kubernetes.io/name': 'plenum', 'app.kubernetes.io/component': 'operator' };
    const operatorPods = {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'plenum-system' } },
      podSelector: { matchLabels: operatorLabels },
    };
    expect(policy).toEqual({
      podSelector: { matchLabels: { ...own, 'app.kubernetes.io/component': component } },
      policyTypes: ['Ingress'],
      ingress: [
        { from: [{ podSelector: { matchLabels: own } }, operatorPods], ports: [{ port, protocol: 'TCP' }] },
      ],
    });
    const operator = await client.get(kube.deployments, { namespace: 'plenum-system', name: 'plenum' });
    expect(operator.spec.template.metadata.labels).toMatchObject(operatorLabels);
    for (const { metadata } of Object.values(await cluster.templates()))
      expect(metadata.labels).toMatchObject(own);
  });

  test('gets back a child that was edited, unlabelled or deleted by hand', async () => {
    const template = { spec: { serviceAccountName: 'default' } };
    const { rules } = await cluster.child(kube.roles, 'scheduler');
    await client.patch(kube.deployments, cluster.childRef('scheduler'), { spec: { replicas: 3, template } });
    await client.patch(kube.roles, cluster.childRef('scheduler'), { metadata: { labels: null }, rules: [] });
    await client.delete(kube.services, cluster.childRef('api-server'));
    await eventually(async () => {
      expect((await cluster.child(kube.deployments, 'scheduler')).spec).toMatchObject({
        replicas: 1,
        template: { spec: { serviceAccountName: cluster.childRef('scheduler').name } },
      });
      expect((await cluster.child(kube.roles, 'scheduler')).rules).toEqual(rules);
      expect(await cluster.child(kube.services, 'api-server')).toBeDefined();
    });
    await cluster.reaches('Ready');
  });

  test('is not Ready while a component is not', async () => {
    const setReady = (readyReplicas) =>
      client.patch(kube.deployments, cluster.childRef('triggerer'), { status: { readyReplicas } }, 'status');
    await setReady(0);
    await cluster.until(({ status }) =>
      expect(status.conditions.at(-1)).toMatchObject({
        type: 'Ready',
        status: 'False',
        message: 'Waiting for the triggerer to be ready.',
      }),
    );
    await setReady(1);
    await cluster.reaches('Ready');
  });

  test('is left alone while reconciliationPaused is set', async () => {
    await cluster.patch({ reconciliationPaused: true, components: { triggerer: { replicas: 2 } } });
    await eventually(async () =>
      expect((await cluster.get()).status.conditions.at(-1)).toMatchObject({
        type: 'ReconciliationPaused',
        status: 'True',
      }),
    );
    await client.delete(kube.services, cluster.childRef('api-server'));
    await platform.runOperator();
    expect(platform.operator.writes).toEqual([]);
    expect((await cluster.child(kube.deployments, 'triggerer')).spec.replicas).toBe(1);

    await cluster.patch({ reconciliationPaused: false });
    const { conditions } = await cluster.reaches('Ready');
    expect(conditions.map(({ type }) => type)).not.toContain('ReconciliationPaused');
    expect((await cluster.child(kube.deployments, 'triggerer')).spec.replicas).toBe(2);
    expect(await cluster.child(kube.services, 'api-server')).toBeDefined();
  });

  const unknownField = { spec: { nodeSelektor: { pool: 'a' } } };
  const ownedVariable = {
    spec: { containers: [{ name: 'base', env: [{ name: 'AIRFLOW__CORE__EXECUTOR', value: 'x' }] }] },
  };
  test.for([
    [
      "a component's unknown field",
      (podTemplate) => ({ components: { triggerer: { podTemplate } } }),
      unknownField,
      'Refused',
      'nodeSelektor',
    ],
    [
      "a task's unknown field",
      (podTemplate) => ({ executor: { kubernetes: { podTemplate } } }),
      unknownField,
      'Refused',
      'nodeSelektor',
    ],
    [
      "a task's breach of Pod Security",
      (podTemplate) => ({ executor: { kubernetes: { podTemplate } } }),
      { spec: { hostNetwork: true } },
      'Refused',
      'violates PodSecurity',
    ],
    [
      'an owned variable',
      (podTemplate) => ({ podTemplate }),
      ownedVariable,
      'OwnedSetting',
      'AIRFLOW__CORE__EXECUTOR',
    ],
  ])(
    'names %s in a podTemplate, and keeps its pods as they are',
    async ([, specWith, template, reason, name]) => {
      const before = await cluster.templates();
      await cluster.patch(specWith(template));
      expect(await cluster.shows('Ready', reason)).toMatchObject({
        phase: 'Failed',
        message: expect.stringContaining(name),
      });
      expect(await cluster.templates()).toEqual(before);
      await cluster.patch(specWith(null));
      await cluster.reaches('Ready');
    },
  );

  test('turns only DAGsSynced false when its source fails later, and warns', async () => {
    const problem = { reason: 'AuthenticationFailed', message: 'The token was refused.', needsPerson: true };
    cluster.inside.reportSource({ problem });
    expect(await cluster.shows('DAGsSynced', 'AuthenticationFailed')).toMatchObject({
      phase: 'Ready',
      message: 'The token was refused. Revision first keeps running.',
    });
    expect(falseConditions((await cluster.get()).status)).toEqual([
      'LogStorageReady',
      'PublicAccessReady',
      'DAGsSynced',
      'BackedUp',
    ]);
    await eventually(async () =>
      expect(await cluster.list(kube.events)).toContainEqual(
        expect.objectContaining({ type: 'Warning', reason: 'AuthenticationFailed' }),
      ),
    );
    cluster.inside.reportSource({ problem: undefined });
    await cluster.shows('DAGsSynced', 'Synced');
  });

  test('answers a sync request together with what that sync found', async () => {
    const found = { revision: 'second', count: 7, importErrors: [{ file: 'a.py', message: 'SyntaxError' }] };
    cluster.inside.unsynced = found;
    expect((await cluster.requestSync()).dags).toMatchObject(found);
  });

  test('gets a new admin Secret for a deleted one, and says so only once its login works', async () => {
    const old = secretValue(await cluster.child(kube.secrets, 'admin'), 'password');
    const templates = await cluster.templates();
    cluster.inside.holdsJobs = true;
    await client.delete(kube.secrets, cluster.childRef('admin'));
    expect(await cluster.shows('InitialUserReady', 'SettingPassword')).toMatchObject({ status: 'False' });
    const password = secretValue(await cluster.child(kube.secrets, 'admin'), 'password');
    expect(password).toMatch(/^\S{24}$/);
    expect(password).not.toBe(old);

    const job = await cluster.runningJob('admin');
    await client.patch(kube.secrets, cluster.childRef('admin'), { metadata: { labels: { team: 'data' } } });
    await cluster.requestSync();
    expect((await cluster.runningJob('admin')).metadata.uid).toBe(job.metadata.uid);

    await workloads.endJob(job);
    expect(await cluster.shows('InitialUserReady', 'LoginVerified')).toMatchObject({ phase: 'Ready' });
    expect(await cluster.templates()).toEqual(templates);
  });

  test('does not take a finished Job for a login that works', async () => {
    cluster.inside.holdsJobs = true;
    const setPassword = (password) =>
      client.patch(kube.secrets, cluster.childRef('admin'), { data: secretData({ password }) });
    await setPassword('never-set-in-airflow');
    const job = await cluster.runningJob('admin');
    await client.patch(kube.jobs, job.metadata, { status: { succeeded: 1 } }, 'status');
    expect(await cluster.shows('InitialUserReady', 'LoginRefused')).toMatchObject({ phase: 'Failed' });

    cluster.inside.holdsJobs = false;
    await setPassword(`"'$\\ %é-password`);
    await cluster.reaches('Ready');
  });

  test('never replaces a deleted fernet key, and heals when it is restored', async () => {
    const key = secretValue(await cluster.child(kube.secrets, 'fernet-key'), 'fernet-key');
    expect(Buffer.from(key, 'base64url')).toHaveLength(32);
    await client.delete(kube.secrets, cluster.childRef('fernet-key'));
    expect(await cluster.shows('Ready', 'FernetKeyLost')).toMatchObject({ phase: 'Failed' });
    await platform.runOperator();
    expect(await cluster.child(kube.secrets, 'fernet-key')).toBeUndefined();

    await cluster.setSecret(cluster.childRef('fernet-key').name, { 'fernet-key': key });
    await cluster.reaches('Ready');
  });

  test('shows a failed cleanup, also after its Job has expired, until one succeeds', async () => {
    cluster.inside.holdsJobs = true;
    const cronJob = await cluster.child(kube.cronJobs, 'cleanup');
    expect(cronJob.spec.schedule).toBe('0 3 * * 0');
    const { metadata, spec: jobSpec } = cronJob.spec.jobTemplate;
    expect(variable(jobSpec.template, 'PLENUM_RETENTION_DAYS')).toBe('90');
    const run = (suffix) =>
      client.create(kube.jobs, {
        metadata: { ...metadata, ...cluster.childRef(suffix), ownerReferences: [controlledBy(cronJob)] },
        spec: jobSpec,
      });

    const failed = await run('cleanup-1');
    await workloads.endJob(failed, 'IntegrityError');
    await eventually(async () =>
      expect(await cluster.shows('HistoryCleaned', 'CleanupFailed')).toMatchObject({
        phase: 'Ready',
        message: expect.stringContaining('IntegrityError'),
      }),
    );
    await client.delete(kube.jobs, failed.metadata);
    await platform.runOperator();
    expect(falseConditions((await cluster.get()).status)).toContain('HistoryCleaned');

    await workloads.endJob(await run('cleanup-2'));
    await cluster.shows('HistoryCleaned', 'CleanupScheduled');
    cluster.inside.holdsJobs = false;
  });

  test("keeps its version when the catalog's default moves on", async () => {
    const images = [...platform.plane.settings.catalog.images, { version: '3.2.0', image: 'airflow:3.2.0' }];
    await client.patch(airflowImageCatalogs, { name: 'airflow' }, { spec: { default: '3.2.0', images } });
    await platform.runOperator();
    expect(await cluster.reaches('Ready')).toMatchObject({ version: '3.3.2' });
    expect(await (await platform.readyCluster()).reaches('Ready')).toMatchObject({ version: '3.2.0' });
  });

  test("keeps serving and taking changes when its volume can't grow", async () => {
    const { 'dag-server': before } = await cluster.templates();
    await client.patch(
      kube.volumeClaims,
      cluster.childRef('database'),
      { status: { phase: 'Bound' } },
      'status',
    );
    await cluster.patch({ database: { storage: { size: '20Gi' } }, config: { core: { parallelism: 9 } } });
    await cluster.reaches('Ready');
    expect((await cluster.shows('DatabaseReady', 'VolumeNotGrown')).message).toContain('stays at 10Gi');
    const after = await cluster.templates();
    expect(variable(after.scheduler, 'AIRFLOW__CORE__PARALLELISM')).toBe('9');
    expect(after['dag-server']).toEqual(before);
    expect((await cluster.child(kube.volumeClaims, 'database')).metadata.deletionTimestamp).toBeUndefined();
  });

  test('tells its story in Events, with no secret in them or in its status', async () => {
    const events = await cluster.list(kube.events);
    expect(events.map(({ type, reason }) => `${type} ${reason}`)).toEqual(
      expect.arrayContaining(
        ['Provisioning', 'Migrating', 'Migrated', 'NewRevision', 'LoginVerified', 'Ready'].map(
          (reason) => `Normal ${reason}`,
        ),
      ),
    );
    const told = JSON.stringify([events, await cluster.get(), await cluster.templates()]);
    const values = (await cluster.list(kube.secrets)).flatMap((secret) =>
      Object.keys(secret.data)
        .filter((key) => key !== 'username')
        .map((key) => secretValue(secret, key)),
    );
    expect(values).toHaveLength(11);
    for (const value of values) expect(told).not.toContain(JSON.stringify(value).slice(1, -1));
  });
});
