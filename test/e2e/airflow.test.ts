// Two clusters in one namespace, which enforces Pod Security `restricted` and assigns uids as OpenShift does.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { namespaces } from '../../src/kube/resources.ts';
import {
  airflow,
  edition,
  probeDags,
  probeFolder,
  restricted,
  soon,
  type Airflow,
} from '../support/airflow.ts';
import { assignedUid, assignUids } from '../support/assigned-uids.ts';
import { openPage } from '../support/browser.ts';
import { launchConsole, visit } from '../support/console.ts';
import { gitServer, type Repository } from '../support/git-server.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { fullPool } from '../support/warm-pods.ts';

let kubernetes: LocalKubernetes;
let namespace: string;
let repository: Repository;
let main: Airflow;
let twin: Airflow;
let stopAssigningUids: () => Promise<unknown>;

const inDags = (files: Record<string, string>) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`dags/${name}`, content]));

beforeAll(async () => {
  kubernetes = await localCluster();
  namespace = await kubernetes.createNamespace('airflow', restricted);
  stopAssigningUids = await assignUids(kubernetes, namespace);
  repository = await gitServer(kubernetes).createRepository('dags');
  await repository.commit({ ...inDags(probeDags), 'dags/broken.py': 'import airflow, no_such_dag_module\n' });

  main = airflow(kubernetes, namespace, 'main');
  twin = airflow(kubernetes, namespace, 'twin');
  await main.create({
    dags: { interval: '2s', git: { repo: repository.publicUrl, ref: 'release', subPath: 'dags' } },
    // Its tasks get new pods, and the twin's warm ones.
    executor: { kubernetes: { warmPods: 0 } },
  });
  await twin.plenum('create', 'twin', '--dags', probeFolder, '--no-wait');
});

afterAll(async () => {
  await kubernetes.client.delete(namespaces, { name: namespace });
  await stopAssigningUids();
});

test('a missing ref is named in a condition, and the cluster heals once it exists', async () => {
  expect(await main.reaches('Ready', 'RefNotFound')).toContain('release');
  expect((await main.get()).status?.phase).toBe('Failed');
  await repository.commit({}, { branch: 'release' });
  await repository.git('branch', '--force', 'release', 'main');
  await main.reaches('Ready', 'Ready');
});

test('each pod starts once, under the uid that it was assigned', async () => {
  await twin.reaches('Ready', 'Ready');
  await fullPool(twin);
  const pods = [...(await main.pods()), ...(await twin.pods())];
  const components = pods.map(({ metadata }) => metadata.labels?.['app.kubernetes.io/component'] ?? '');
  const each = [
    'api-server',
    'dag-processor',
    'dag-server',
    'database',
    'migration',
    'scheduler',
    'triggerer',
  ];
  expect(components.filter((name) => name !== 'backup').toSorted()).toEqual(
    [...each, ...each, 'warm', 'warm'].toSorted(),
  );
  expect(pods.map(({ status }) => status?.containerStatuses?.[0]?.restartCount)).toEqual(pods.map(() => 0));
  expect(await main.kubectl('get', 'replicasets', '-o', 'name')).toMatch(/^(.+\n){10}$/);
  expect(await main.kubectl('exec', 'deploy/main-scheduler', '--', 'id', '-u')).toBe(`${assignedUid}\n`);
});

test('status shows the revision, the DAG count and import errors', async () => {
  const revision = await repository.commitId('release');
  const importErrors = [{ file: 'broken.py', message: expect.stringContaining('no_such_dag_module') }];
  await soon(async () =>
    expect((await main.get()).status?.dags).toMatchObject({ revision, count: 3, importErrors }),
  );
  expect(await main.plenum('status', 'main')).toContain('no_such_dag_module');
  expect(await main.plenum('list')).toMatch(/main\s+Ready[^]*twin\s+Ready/);
});

test('two clusters run the same DAG with the same run id, and a commit in mid-run changes neither', async () => {
  const [ours, theirs] = await Promise.all([main.trigger('gated', 'same'), twin.trigger('gated', 'same')]);
  const [ourPod, theirPod] = await Promise.all(
    [main, twin].map((cluster) => soon(async () => (await cluster.pods('task'))[0]!.metadata.name)),
  );
  await soon(async () => expect(await ours.log('wait')).toContain(`waiting in ${ourPod}`));
  await soon(async () => expect(await theirs.log('wait')).toContain(`waiting in ${theirPod}`));
  expect(await ours.log('wait')).not.toContain(theirPod);
  expect(theirPod).toMatch(/^twin-task-/);

  const token = /eyJ[\w-]+\.[\w-]+\.[\w-]+/;
  const pod = await main.kubectl('get', 'pod', ourPod!, '-o', 'json');
  expect(pod).toContain('PLENUM_SEALED_TOKEN');
  expect(pod).not.toMatch(token);
  expect(await main.kubectl('logs', ourPod!)).not.toMatch(token);
  expect(await main.plenum('logs', 'main', 'scheduler')).not.toMatch(token);

  await repository.commit(inDags(edition('second')), { branch: 'release' });
  await main.parses('second');

  await theirs.open();
  expect(await theirs.end()).toBe('success');
  expect(await ours.task('wait')).toMatchObject({ state: 'running', try_number: 1 });
  await ours.open();
  expect(await ours.end()).toBe('success');

  expect(await ours.xcom('wait')).toEqual({ pod: ourPod, edition: 'first', query: 'select 1' });
  expect(await ours.xcom('after')).toEqual({
    pod: expect.stringMatching(/^gated-after-/),
    edition: 'first',
    query: 'select 1',
  });
  expect(await theirs.xcom('wait')).toMatchObject({ pod: theirPod });
  await soon(async () => expect([...(await main.pods('task')), ...(await twin.pods('task'))]).toEqual([]));
});

test('deleting a cluster leaves only its buckets, with a last backup, and all of its neighbour', async () => {
  const volume = await main.kubectl('get', 'pvc', 'twin-database', '-o', 'jsonpath={.spec.volumeName}');
  const neighbours = await main.pods();
  await twin.plenum('delete', 'twin', '--yes');

  const kinds = 'all,cm,secret,pvc,sa,role,rolebinding,ingress,networkpolicy';
  await soon(async () =>
    expect(await main.kubectl('get', kinds, '-l', 'plenum.dev/cluster=twin', '-o', 'name')).toBe(
      'secret/twin-backups-bucket\nsecret/twin-logs-bucket\n',
    ),
  );
  expect(await main.plenum('backups')).toMatch(/twin \(deleted\) +\S+ +deletion/);
  await soon(async () => expect(await main.kubectl('get', 'pv', '-o', 'name')).not.toContain(volume));
  const running = neighbours
    .filter(({ status }) => status?.phase === 'Running')
    .map(({ metadata }) => metadata.uid);
  expect((await main.pods()).map(({ metadata }) => metadata.uid)).toEqual(expect.arrayContaining(running));
});

test('the next run uses the new commit, and its XCom comes back through the REST API', async () => {
  await main.plenum('run', 'main', 'single', '--run-id', 'next', '--wait');
  const path = '/api/v2/dags/single/dagRuns/next/taskInstances/look/xcomEntries/return_value';
  expect(JSON.parse(await main.plenum('api', 'main', 'GET', path)).value).toMatchObject({
    edition: 'second',
  });
});

test('a deferred task goes through the triggerer', async () => {
  const run = await main.trigger('deferred', 'once');
  expect(await run.end()).toBe('success');
  // The line may arrive after the trigger has finished, and then goes to the triggerer's own log.
  await soon(async () =>
    expect((await run.log('sleep')) + (await main.kubectl('logs', 'deploy/main-triggerer'))).toContain(
      'Trigger fired event',
    ),
  );
});

test('the admin logs in to the UI at its public address', async () => {
  const { username, password } = JSON.parse(await main.plenum('credentials', 'main', '-o', 'json'));
  const url = (await main.get()).status!.apiServerURL!;
  const page = await openPage();
  await page.goto(`${url}/dags`);
  await page.locator('#username').fill(username);
  await page.locator('#password').fill(password);
  await page.locator('#password').press('Enter');
  await page.getByRole('link', { name: 'gated' }).first().waitFor();
  expect(page.url()).toBe(`${url}/dags`);
});

test('the console shows a cluster’s pods and their logs, and syncs its DAGs', async () => {
  const { url } = await launchConsole(kubernetes.env, ['--no-browser', '-n', namespace]);
  const { page, region, sees, badge, press, follow } = await visit(url);
  await follow('main');
  await badge('Ready');
  const address = await page.getByRole('link', { name: 'Open Airflow' }).getAttribute('href');
  expect(address).toBe((await main.get()).status.apiServerURL);

  await press('Sync DAGs');
  const { dags } = await soon(async () => {
    const { metadata, status } = await main.get();
    expect(status.dags.syncRequest).toBe(metadata.annotations['plenum.dev/sync-request']);
    return status;
  });
  await sees(dags.revision.slice(0, 12), 'DAGs');

  await region('Components')
    .getByRole('button', { name: /^Log of main-database/ })
    .click();
  await page.getByRole('dialog').getByText(/LOG: /).first().waitFor();
});
