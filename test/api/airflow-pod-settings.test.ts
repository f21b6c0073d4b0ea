import { afterAll, beforeAll, expect, test } from 'vitest';
import { podComponents } from '../../src/airflow/names.ts';
import { componentOf } from '../../src/api/labels.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import * as kube from '../../src/kube/resources.ts';
import { accountOf } from '../../src/plans/account.ts';
import { eventually } from '../support/eventually.ts';
import { output } from '../support/kubernetes.ts';
import { git, startPlatform } from './airflow-fixture.ts';

let platform, client;

beforeAll(async () => {
  platform = await startPlatform([], ['registry.repository=registry.example/plenum']);
  ({ client } = platform.plane);
  await output(platform.plane.kubectl(['create', 'priorityclass', 'team', '--value=7']));
  await platform.runOperator();
});
afterAll(() => platform?.stop());

const inZone = { key: 'topology.kubernetes.io/zone', operator: 'In', values: ['a', 'b'] };
const nodes = {
  nodeSelector: { pool: 'team' },
  tolerations: [{ key: 'pool', operator: 'Exists' }],
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [inZone] }] },
    },
  },
};
const spread = { topologyKey: inZone.key, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' };
const everywhere = {
  ...nodes,
  topologySpreadConstraints: [spread],
  priorityClassName: 'team',
  podLabels: { team: 'data' },
  podAnnotations: { 'example.com/owner': 'data' },
};
const storage = {
  type: 's3',
  s3: { bucket: 'vault', endpointUrl: 'http://127.0.0.1:1', credentialsSecretRef: { name: 'vault' } },
};

/** Whatever in the namespace is a pod or a template of one, wherever it is kept. */
async function podsIn(cluster) {
  const within = (value) => {
    if (typeof value === 'string') return /^\{.*"containers":/.test(value) ? within(JSON.parse(value)) : [];
    if (typeof value !== 'object' || !value) return [];
    return value.spec?.containers ? [value] : Object.values(value).flatMap(within);
  };
  const holders = [kube.deployments, kube.statefulSets, kube.jobs, kube.cronJobs, kube.pods, kube.configMaps];
  return within(await Promise.all(holders.map((resource) => cluster.list(resource))));
}

async function started(spec) {
  const cluster = await platform.draft();
  await cluster.setSecret('vault', {
    'access-key-id': 'id',
    'secret-access-key': 'key',
    uri: 'postgresql://u:p@db.example/a',
  });
  cluster.inside.holdsJobs = !!(spec.database?.restoreFrom ?? spec.database?.external);
  await cluster.apply(spec);
  return cluster;
}

test('every kind of pod that a cluster has gets its placement, labels and annotations', async () => {
  const [kubernetes, celery, restoring, external] = await Promise.all(
    [
      { database: { backup: { storage } }, executor: { kubernetes: { queues: { many: { reuse: {} } } } } },
      { executor: { celery: {} } },
      { database: { restoreFrom: { storage } } },
      { database: { external: { secretRef: { name: 'vault' } } } },
    ].map((spec) => started({ ...everywhere, ...spec })),
  );
  await Promise.all([
    kubernetes.reaches('Ready'),
    celery.reaches('Ready'),
    restoring.runningJob('restore'),
    external.runningJob('database'),
  ]);
  await celery.setSecret('demo-admin', { username: 'admin', password: 'another' });
  await eventually(async () => expect(await celery.list(kube.jobs, 'admin')).toHaveLength(1));

  const pods = (await Promise.all([kubernetes, celery, restoring, external].map(podsIn))).flat();
  // For a new kind of pod, add a cluster above that has one.
  expect(new Set(pods.map(componentOf))).toEqual(new Set(podComponents));
  for (const pod of pods)
    expect(pod, componentOf(pod)).toMatchObject({
      metadata: { labels: everywhere.podLabels, annotations: everywhere.podAnnotations },
      spec: {
        ...nodes,
        // Admission adds two to a pod.
        tolerations: expect.arrayContaining(nodes.tolerations),
        topologySpreadConstraints: expect.arrayContaining([expect.objectContaining(spread)]),
        priorityClassName: 'team',
      },
    });
});

test("a build runs on the cluster's nodes, but takes nothing else of the spec's into the platform's namespace", async () => {
  const cluster = await started({ ...everywhere, dependencies: { pip: [{ name: 'pandas' }] } });
  const labelSelector = `plenum.dev/build-for-namespace=${cluster.namespace}`;
  const { metadata, spec } = await eventually(
    async () => (await client.list(tasks, { namespace: 'plenum-builds', labelSelector }))[0].spec.podTemplate,
  );
  expect(spec).toMatchObject(nodes);
  expect([spec.priorityClassName, metadata]).toEqual([undefined, { annotations: { workload: 'build' } }]);
});

test("a part's own settings restart that part alone", async () => {
  const cluster = await platform.readyCluster(nodes);
  const own = { nodeSelector: { disk: 'ssd' }, resources: { limits: { memory: '3Gi' } } };
  const parts = {
    database: { database: own },
    'dag-server': { components: { dagServer: own } },
    cleanup: { jobs: own },
  };
  for (const [component, change] of Object.entries(parts)) {
    expect(await cluster.changedBy(() => cluster.patch(change))).toEqual([component]);
    const { spec } = (await cluster.templates())[component];
    expect([spec.nodeSelector, spec.tolerations]).toEqual([own.nodeSelector, nodes.tolerations]);
    expect(spec.containers[0].resources).toMatchObject(own.resources);
  }
});

test("a priority class that doesn't exist is named, before it stops the database or fails a task", async () => {
  const cluster = await platform.readyCluster();
  const before = await cluster.templates();
  await cluster.patch({ priorityClassName: 'typo' });
  expect((await cluster.shows('DatabaseReady', 'Refused')).message).toContain(
    'no PriorityClass with name typo',
  );
  await cluster.patch({ priorityClassName: null, executor: { kubernetes: { priorityClassName: 'slip' } } });
  expect((await cluster.shows('ComponentsReady', 'Refused')).message).toContain(
    'no PriorityClass with name slip',
  );
  expect(await cluster.templates()).toEqual(before);
});

test('what envFrom and volumes name is waited for, restarts those that read it, and may hold no owned key', async () => {
  const cluster = await started({
    envFrom: [{ secretRef: { name: 'connections' } }, { configMapRef: { name: 'absent', optional: true } }],
    components: {
      dagProcessor: {
        volumes: [{ name: 'keys', secret: { secretName: 'connections' } }],
        volumeMounts: [{ name: 'keys', mountPath: '/keys' }],
      },
      triggerer: {
        volumes: [{ name: 'files', configMap: { name: 'files' } }],
        volumeMounts: [{ name: 'files', mountPath: '/files' }],
      },
    },
  });
  expect((await cluster.shows('Ready', 'SecretNotFound')).message).toContain('"connections"');
  await cluster.setSecret('connections', { WAREHOUSE: 'one' });
  expect((await cluster.shows('Ready', 'ConfigMapNotFound')).message).toContain('"files"');
  await cluster.setConfigMap('files', { a: 'one' });
  await cluster.reaches('Ready');

  expect(await cluster.changedBy(() => cluster.setConfigMap('files', { a: 'two' }))).toEqual(['triggerer']);
  expect(await cluster.changedBy(() => cluster.setSecret('connections', { WAREHOUSE: 'two' }))).toEqual([
    'api-server',
    'cleanup',
    'dag-processor',
    'scheduler',
    'task',
    'triggerer',
  ]);
  const gate = JSON.parse((await cluster.child(kube.configMaps, 'gate')).data['pod.json']);
  const masked = Object.fromEntries(gate.spec.containers[0].env.map(({ name, value }) => [name, value]));
  expect(masked.PLENUM_SECRET_VARIABLES.split(',')).toContain('WAREHOUSE');
  expect(JSON.parse(masked.PLENUM_SECRET_MOUNTS)).toContain('/keys');

  const before = await cluster.templates();
  await cluster.setSecret('connections', { AIRFLOW__CORE__FERNET_KEY: 'hunter2' });
  expect(await cluster.shows('Ready', 'OwnedSetting')).toMatchObject({
    phase: 'Failed',
    message: expect.stringContaining(
      'The Secret "connections" in envFrom sets AIRFLOW__CORE__FERNET_KEY, which',
    ),
  });
  expect(await cluster.templates()).toEqual(before);
});

test("the gate masks the Secrets in a pod template's envFrom too", async () => {
  const envFrom = [{ secretRef: { name: 'vault' }, prefix: 'VAULT_' }];
  const cluster = await started({
    components: { dagProcessor: { podTemplate: { spec: { containers: [{ name: 'base', envFrom }] } } } },
  });
  await cluster.setSecret('vault', { ROLE: 'hunter2' });
  await cluster.reaches('Ready');
  const gate = JSON.parse((await cluster.child(kube.configMaps, 'gate')).data['pod.json']);
  const { value } = gate.spec.containers[0].env.find(({ name }) => name === 'PLENUM_SECRET_VARIABLES');
  expect(value.split(',')).toContain('VAULT_ROLE');
});

test("envFrom and volumes give tasks the team's Secrets, but no cluster's keys unless that is asked for", async () => {
  const dags = { git: { ...git, authSecretRef: { name: 'vault' } } };
  const mounting = (secretName) => ({
    volumes: [{ name: 'files', secret: { secretName } }],
    volumeMounts: [{ name: 'files', mountPath: '/files' }],
  });
  const cluster = await platform.draft();
  for (const name of ['vault', 'team']) await cluster.setSecret(name, { username: 'u', password: 'p' });
  await cluster.apply({ dags, ...mounting('team'), envFrom: [{ secretRef: { name: 'team' } }] });
  await cluster.reaches('Ready');
  const { namespace } = cluster;
  const scheduler = accountOf(
    { metadata: { namespace }, spec: { serviceAccountName: 'demo-scheduler' } },
    client,
  );
  const launch = ({ metadata, spec }) =>
    scheduler.create(
      kube.pods,
      { metadata: { namespace, name: 'task', labels: metadata.labels }, spec },
      { dryRun: true },
    );
  const { task } = await cluster.templates();
  await launch(task);

  const exposing: [object, string][] = [
    [{ components: { dagProcessor: { envFrom: [{ secretRef: { name: 'vault' } }] } } }, 'Secret vault'],
    [
      { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'demo-database' } }] },
      'claim demo-database',
    ],
    [{ executor: { kubernetes: { queues: { a: mounting('demo-keys') } } } }, 'Secret demo-keys'],
  ];
  for (const [spec, grant] of exposing) {
    await cluster.apply({ dags, ...spec });
    expect(await cluster.shows('DagAuthorsConfined', 'KeysExposed')).toMatchObject({
      phase: 'Failed',
      message: expect.stringContaining(`: ${grant}. `),
    });
    expect((await cluster.templates()).task).toEqual(task);
  }
  const volumes = [
    ...task.spec.volumes.filter(({ name }) => name !== 'files'),
    ...mounting('demo-keys').volumes,
  ];
  await expect(launch({ ...task, spec: { ...task.spec, volumes } })).rejects.toThrow(
    'A DAG may not ask for: Secret demo-keys',
  );

  const env = [{ name: 'GIT_USER', valueFrom: { secretKeyRef: { name: 'vault', key: 'username' } } }];
  await cluster.apply({ dags, env, components: { apiServer: mounting('vault') } });
  expect((await cluster.shows('DagAuthorsConfined', 'Confined')).message).toContain(
    'gives their tasks: Secret vault[username].',
  );

  await cluster.apply({ dags, trustDagAuthors: true, ...mounting('vault') });
  await cluster.reaches('Ready');
});
