// The previous release is installed afresh and put to use, and then upgraded to the checkout. The tests run in order.
import { createHash } from 'node:crypto';
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import * as kube from '../../src/kube/resources.ts';
import { oldestAirflow } from '../../src/local/images/catalog.ts';
import { addImage } from '../../src/local/index.ts';
import { plenumNamespace } from '../../src/local/local-cluster.ts';
import { run } from '../../src/local/run.ts';
import { packagePath } from '../../src/package-root.ts';
import { linkedFiles } from '../../src/server/task-files.ts';
import { airflow, soon, waitingRun, type Airflow } from '../support/airflow.ts';
import { helmRelease, type HelmRelease } from '../support/helm-release.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { everything, plansIn } from '../support/plans.ts';
import { buildPreviousRelease, type PreviousRelease } from '../support/previous-release.ts';
import { counting, numbersIn, queuedRuns } from '../support/queued-runs.ts';
import { fileOf, queueIn } from '../support/tasks.ts';
import { fullPool } from '../support/warm-pods.ts';

const credentials = { password: 'correct horse', variable: 'déjà vu' };
const everyByte = Buffer.from(Array.from({ length: 256 * 1024 }, (_, index) => index % 256));
const airflowComponents = ['api-server', 'dag-processor', 'scheduler', 'triggerer'];
const storePodName = 'plenum-object-store-0';
const restartedComponents = [...airflowComponents, 'dag-server', 'warm'];

let kubernetes: LocalKubernetes;
let plenum: HelmRelease;
let previous: PreviousRelease;
let namespace: string;
let team: Airflow;
let history: Awaited<ReturnType<typeof makeHistory>>;
let underWay: Awaited<ReturnType<typeof startWork>>;
let before: Awaited<ReturnType<typeof observe>>;

beforeAll(async () => {
  kubernetes = await localCluster();
  [plenum, previous] = await Promise.all([helmRelease(kubernetes), buildPreviousRelease()]);
  // The previous release's default.
  await addImage(oldestAirflow);
  const { repository, tag } = previous.image;
  if (plenum.values.image.repository === repository) throw new Error('Run `bin/plenum local up` first');
  await plenum.purge();
  await plenum.install(previous.chart, { ...plenum.values, image: { repository, tag } });
});

beforeAll(async () => {
  namespace = await kubernetes.createNamespace('kept');
  team = airflow(kubernetes, namespace, 'kept');
  history = await makeHistory();
  underWay = await startWork();
  // From now on, only the DAG store has the code that those runs began with.
  await publishDags('second');
  await serves('second');
  await fullPool(team, 1);
  before = await observe();
});

beforeAll(async () => {
  await plenum.upgrade(packagePath('chart'), { image: plenum.values.image });
  await gone(before.pods.filter(({ component }) => restartedComponents.includes(component)));
  await team.reaches('Ready', 'Ready');
});

afterAll(async () => {
  if (!plenum) return;
  await plenum.install(packagePath('chart'), plenum.values);
  if (!namespace) return;
  await withCompatibilitySet('delete', '--wait=false', '--ignore-not-found');
  await kubernetes.client.delete(kube.namespaces, { name: namespace });
});

const kubectl = (...args: string[]) => output(kubernetes.kubectl([...args, '-n', namespace]));
const withCompatibilitySet = (...args: string[]) => kubectl(...args, '-f', previous.compatibilitySet);
const sha256 = (content: Buffer) => createHash('sha256').update(content).digest('hex');
const dataByName = (objects) =>
  Object.fromEntries(objects.map(({ metadata, data }) => [metadata.name, data]));

async function publishDags(edition: string) {
  const source = await readFile(packagePath('test/support/upgrade_dags.py'), 'utf8');
  const data = { 'upgrade.py': source.replace('"first"', `"${edition}"`) };
  await kubernetes.client.patch(kube.configMaps, { namespace, name: 'kept-dags' }, { data });
}

const serves = (edition: string) =>
  soon(async () => expect((await team.api('GET', '/dags/reporting')).description).toBe(edition));

const gone = (pods) =>
  soon(async () => {
    const remaining = (await team.pods()).map(({ metadata }) => metadata.uid);
    expect(pods.filter(({ uid }) => remaining.includes(uid))).toEqual([]);
  });

/** Stores one of every kind, finished runs, encrypted values, attachments and a backup. */
async function makeHistory() {
  const [queue, plans] = [queueIn(kubernetes.client, namespace), plansIn(kubernetes.client, namespace)];
  await plans.grant([everything]);
  await withCompatibilitySet('apply');
  await publishDags('first');
  const upload = `
    import { currentTask } from 'plenum/addon';
    const content = Uint8Array.from({ length: ${everyByte.length} }, (_, index) => index % 256);
    await (await currentTask()).attach('every-byte.bin', content);`;
  await queue.task('uploader', {
    container: { image: previous.image.reference, command: ['node', '--input-type=module', '-e', upload] },
    ttl: { succeeded: 'never' },
  });

  await team.reaches('Ready', 'Ready');
  const { password, variable } = credentials;
  await team.api('POST', '/connections', { connection_id: 'warehouse', conn_type: 'generic', password });
  await team.api('POST', '/variables', { key: 'motto', value: variable });
  const [logged, reported] = await Promise.all([
    team.trigger('kept', 'before'),
    team.trigger('reporting', 'before'),
  ]);
  expect([await logged.end(), await reported.end()]).toEqual(['success', 'success']);
  await Promise.all([
    queue.until('finished', { state: 'Succeeded', attached: expect.any(Array) }),
    queue.until('uploader', { state: 'Succeeded', attached: expect.any(Array) }),
    queue.until('running', { state: 'Running' }),
    plans.until('kept', { state: 'Succeeded' }),
  ]);

  const backup = await run(
    [process.execPath, previous.cli, 'backup', 'kept', '-n', namespace, '-o', 'json'],
    {
      env: { KUBECONFIG: kubernetes.kubeconfig },
    },
  );
  const crds = await kubectl('get', 'crd', '-l', 'app.kubernetes.io/name=plenum', '-o', 'json');
  return {
    logged,
    reported,
    backup: JSON.parse(backup),
    kinds: JSON.parse(crds).items.map(({ spec }) => spec.names.kind),
  };
}

/** Leaves one Airflow task running, and another deferred while its Task runs. */
async function startWork() {
  const runs = queuedRuns(kubernetes, team);
  const [running, deferred] = await Promise.all([waitingRun(team), runs.start('deferring')]);
  const task = await deferred.waitsFor();
  await soon(async () => expect(numbersIn(await deferred.lines())).toEqual(counting(20)));
  return { running, deferred, task, finishTask: () => runs.openGate(task) };
}

/** The digest of each of a Task's attachments, by name. */
async function attachments(name: string) {
  const task = await queueIn(kubernetes.client, namespace).get(name);
  const files = linkedFiles(kubernetes.client);
  const digests = (await files.list(task)).map(async (file) => [
    file.name,
    sha256(await buffer((await files.open(task, file.name))!.stream)),
  ]);
  return Object.fromEntries(await Promise.all(digests));
}

/** All that an upgrade must leave as it is. */
async function stored() {
  const { client } = kubernetes;
  const { items } = JSON.parse(await withCompatibilitySet('get', '-o', 'json'));
  const claims = await client.list(kube.volumeClaims);
  return {
    objects: items.map(({ kind, metadata: { uid, generation }, spec, status }) => ({
      kind,
      uid,
      generation,
      spec,
      state: status?.state ?? status?.phase,
      ready: status?.conditions?.find(({ type }) => type === 'Ready')?.status,
    })),
    secrets: dataByName(await client.list(kube.secrets, { namespace })),
    operatorSecrets: dataByName(await plenum.secrets()),
    volumes: claims
      .filter(({ metadata }) => [namespace, plenumNamespace].includes(metadata.namespace!))
      .map(({ metadata, spec }) => [metadata.name, spec!.volumeName]),
    snapshots: await team.sql('SELECT bundle, version, md5(manifest) FROM plenum.snapshot ORDER BY 1, 2'),
    backups: (await team.get()).status!.backups!.newest,
    runs: [await history.logged.end(), await history.reported.end()],
    xcoms: [await history.logged.xcom('speak'), await history.reported.xcom('report')],
    taskLog: /kept in the log/.exec(await history.logged.log('speak'))![0],
    containerLog: await fileOf(client, await queueIn(client, namespace).get('finished'), 'main.log'),
    attachments: { finished: await attachments('finished'), uploader: await attachments('uploader') },
  };
}

async function runningPods() {
  const query = { namespace, fieldSelector: 'status.phase=Running' };
  return (await kubernetes.client.list(kube.pods, query)).map(({ metadata, spec, status }) => ({
    name: metadata.name,
    uid: metadata.uid,
    component: metadata.labels!['app.kubernetes.io/component'],
    image: spec!.containers[0].image,
    pythonConfigMap: spec!.volumes?.find(({ name }) => name === 'plenum-python')?.configMap!.name,
    restarts: status!.containerStatuses![0].restartCount,
  }));
}

async function pythonConfigMaps() {
  const all = await kubernetes.client.list(kube.configMaps, { namespace });
  return all.filter(({ metadata }) => metadata.name.startsWith('kept-python'));
}

async function observe() {
  return {
    stored: await stored(),
    pods: await runningPods(),
    pythonConfigMaps: await pythonConfigMaps(),
  };
}

test('the previous release stored something of every sort', async () => {
  const { objects, operatorSecrets, volumes, snapshots, attachments: files } = before.stored;
  expect(before.pods.find(({ component }) => component === 'dag-server')!.image).toBe(
    previous.image.reference,
  );
  expect(history.kinds).toContain('AirflowCluster');
  expect(objects.map(({ kind }) => kind)).toEqual(expect.arrayContaining(history.kinds));
  expect(Object.keys(operatorSecrets)).toEqual(
    expect.arrayContaining(await bucketRecords('logs', 'backups')),
  );
  expect(volumes.map(([claim]) => claim)).toContain(`data-${storePodName}`);
  expect(snapshots.split('\n').length).toBeGreaterThanOrEqual(2);
  expect(files.uploader['every-byte.bin']).toBe(sha256(everyByte));
  expect(before.stored).toMatchObject({
    backups: [{ name: history.backup.name }],
    xcoms: ['kept', { edition: 'first', ...credentials }],
    containerLog: 'counted at 8000\n',
  });
  await expectEncrypted(team);
});

async function bucketRecords(...purposes: string[]) {
  const { uid } = (await team.get()).metadata;
  return purposes.map((purpose) => `bucket-${uid}-${purpose}`);
}

async function expectEncrypted(cluster: Airflow) {
  const query = `SELECT password FROM connection UNION ALL SELECT val FROM variable WHERE key = 'motto'`;
  const fernetToken = expect.stringMatching(/^gAAAA/);
  expect((await cluster.sql(query)).split('\n')).toEqual([fernetToken, fernetToken]);
}

test('every object, key, run, log and attachment is as it was', async () => {
  // The checkout may add Secrets, and fields that have defaults.
  // Tasks now get a key that can't delete.
  const { 'kept-log-connection': _, ...secrets } = before.stored.secrets;
  expect(await soon(stored)).toMatchObject({ ...before.stored, secrets });
});

test('the cluster has the new defaults, and nothing that must outlive it is left for Argo CD to prune', async () => {
  await team.reaches('DagAuthorsConfined', 'Confined');
  await team.reaches('LogStorageReady', 'LogStorageReady');
  expect(await team.secret('logs-bucket', 'writer-access-key-id')).toBeTruthy();
  const tracked = ['-l', 'app.kubernetes.io/managed-by=plenum,app.kubernetes.io/instance', '-o', 'json'];
  const { items } = JSON.parse(
    await output(kubernetes.kubectl(['get', 'secrets,configmaps', '-A', ...tracked])),
  );
  expect(
    items.filter(({ metadata }) => !metadata.ownerReferences).map(({ metadata }) => metadata.name),
  ).toEqual([]);
});

test('the DAG server has the new image, and the database and running tasks were not restarted', async () => {
  const pods = await runningPods();
  const { repository, tag } = plenum.values.image;
  expect(pods.find(({ component }) => component === 'dag-server')!.image).toBe(`${repository}:${tag}`);

  const queued = await queueIn(kubernetes.client, namespace).get('running');
  const names = ['kept-database-0', underWay.running.pod, underWay.task.status!.pod, queued.status!.pod];
  for (const name of names) expect(pods).toContainEqual(before.pods.find((pod) => pod.name === name));
});

test('new pods mount an immutable plenum_airflow, and the running task keeps the old one untouched', async () => {
  await fullPool(team, 1);
  const [old, current, ...others] = await pythonConfigMaps();
  expect(others).toEqual([]);
  expect([old]).toEqual(before.pythonConfigMaps);
  expect(old.metadata.name).toBe('kept-python');
  expect(current.metadata.name).toMatch(/^kept-python-\w{10}$/);
  expect(current.immutable).toBe(true);

  const mounting = (await runningPods()).filter(({ pythonConfigMap }) => pythonConfigMap);
  expect(Object.fromEntries(mounting.map((pod) => [pod.component, pod.pythonConfigMap]))).toEqual({
    ...Object.fromEntries([...airflowComponents, 'warm'].map((name) => [name, current.metadata.name])),
    task: 'kept-python',
  });
});

test('a deferred TaskOperator resumes on a new triggerer, and its Task runs once', async () => {
  const { deferred, task, finishTask } = underWay;
  const earlier = before.pods.find(({ component }) => component === 'triggerer')!.name;
  await soon(async () => {
    const [{ metadata }] = await team.pods('triggerer');
    expect(metadata.name).not.toBe(earlier);
    const query = 'SELECT classpath, hostname FROM trigger JOIN job ON job.id = triggerer_id';
    const [classPath, host] = (await team.sql(query)).split('|');
    expect(classPath).toBe('plenum_airflow.triggers.TaskTrigger');
    expect([metadata.name, (await team.pods('triggerer'))[0].status!.podIP]).toContain(host);
  });

  await finishTask();
  expect(await deferred.end()).toBe('success');
  expect((await deferred.task('work')).try_number).toBe(1);
  expect(await deferred.submitted()).toMatchObject([
    { metadata: { uid: task.metadata.uid }, status: { state: 'Succeeded', attempts: 1 } },
  ]);
  await soon(async () => expect(numbersIn(await deferred.lines())).toEqual(counting(40)));
});

test('a running task ends on its first try, and its run goes on with the code that it began with', async () => {
  const { running } = underWay;
  await running.open();
  expect(await running.end()).toBe('success');
  expect((await running.task('wait')).try_number).toBe(1);
  expect(await running.xcom('report')).toEqual({ edition: 'first', ...credentials });
  await soon(async () => expect(await running.log('wait')).toContain(`waiting in ${running.pod}`));
});

test('the old plenum_airflow is pruned once no pod mounts it', async () => {
  const { pythonConfigMap } = (await runningPods()).find(({ component }) => component === 'scheduler')!;
  await soon(async () =>
    expect((await pythonConfigMaps()).map(({ metadata }) => metadata.name)).toEqual([pythonConfigMap]),
  );
});

test('a new run has the newest code, and decrypts the connection and the variable', async () => {
  const later = await team.trigger('reporting', 'after');
  expect(await later.end()).toBe('success');
  expect(await later.xcom('report')).toEqual({ edition: 'second', ...credentials });
});

/** This chart, as a later release would have it: another version, and one more field in a CRD. */
async function laterChart() {
  const chart = await mkdtemp(join(tmpdir(), 'plenum-chart-'));
  onTestFinished(() => rm(chart, { recursive: true }));
  await cp(packagePath('chart'), chart, { recursive: true });
  const edit = async (file, pattern, text) =>
    writeFile(join(chart, file), (await readFile(join(chart, file), 'utf8')).replace(pattern, text));
  await edit('Chart.yaml', /^(version|appVersion):.*/gm, '$1: 99.0.0');
  await edit(
    'crd-manifests/airflowclusters.yaml',
    /^( +)deletionProtection:/m,
    '$1later: { type: string }\n$&',
  );
  return chart;
}

test('an upgrade of the chart alone updates the CRDs, and restarts no pod of a team', async () => {
  await soon(async () => expect(await team.pods('task')).toEqual([]));
  await fullPool(team, 1);
  const earlier = await observe();

  await plenum.upgrade(await laterChart());
  expect(await kubectl('explain', 'afc.spec.later')).toContain('string');
  // The answer shows that the new leader has reconciled the cluster.
  await team.plenum('dags', 'sync', 'kept');
  expect(await soon(stored)).toEqual(earlier.stored);
  expect(await runningPods()).toEqual(earlier.pods);
});

test('a new backup is listed beside the old one', async () => {
  const { name, location } = JSON.parse(await team.plenum('backup', 'kept', '-o', 'json'));
  expect(location).toBe(history.backup.location);
  expect((await team.get()).status!.backups!.newest).toMatchObject([{ name }, ...before.stored.backups!]);
});

test('deleting the cluster keeps its buckets, and its old backup restores into a new cluster', async () => {
  const [logs, backups] = await bucketRecords('logs', 'backups');
  const { dags } = (await team.get()).spec;
  const stacklandStorage = {
    bucketRef: await team.secret('backups-bucket', 'bucket'),
    accessKeyRef: 'kept-backups-bucket',
  };
  await team.plenum('delete', 'kept', '--yes');
  expect(Object.keys(dataByName(await plenum.secrets()))).toEqual(expect.arrayContaining([logs, backups]));

  const restored = airflow(kubernetes, namespace, 'restored');
  await restored.create({
    dags,
    executor: { kubernetes: { warmPods: 0 } },
    database: { restoreFrom: { storage: { stacklandStorage }, backup: history.backup.name } },
  });
  await restored.reaches('Ready', 'Ready');
  await expectEncrypted(restored);
  const { path } = history.reported;
  expect((await restored.api('GET', path)).state).toBe('success');

  // Running it again takes the backup's DAG snapshot and its fernet key.
  await restored.api('POST', `${path}/clear`, { dry_run: false });
  const report = `${path}/taskInstances/report`;
  await soon(async () =>
    expect(await restored.api('GET', report)).toMatchObject({ state: 'success', try_number: 2 }),
  );
  const { value } = await restored.api('GET', `${report}/xcomEntries/return_value`);
  expect(value).toEqual({ edition: 'first', ...credentials });
});
