// The pages of clusters, and what all pages share, in Chromium against the operator.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { buildConsole } from '../../console/build.js';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { annotations } from '../../src/api/labels.ts';
import { cronJobs, jobs, namespaces, pods } from '../../src/kube/resources.ts';
import { connectAsMember, serveWith, visit } from '../support/console.ts';
import { eventually } from '../support/eventually.ts';
import { git, reportOn, startPlatform } from './airflow-fixture.ts';

let platform, client;

beforeAll(async () => {
  const values = ['objectStore.bundled.enabled=false', 'publicAccess.domain=airflow.example'];
  [platform] = await Promise.all([startPlatform([], values), buildConsole()]);
  client = platform.plane.client;
  await platform.runOperator();
});

afterAll(() => platform?.stop());

async function open({ namespace }, path = 'clusters/demo', connection = platform.plane.connection) {
  const url = await serveWith(connection, namespace);
  const tab = await visit(url);
  await tab.goTo(`${namespace}/${path}`);
  return { ...tab, url };
}

/** A cluster with a bucket for its backups, whose Jobs wait for the test. */
async function withBucket(spec = {}) {
  const cluster = await platform.draft();
  const storage = { type: 's3', s3: { bucket: 'vault' } };
  cluster.inside.holdsJobs = true;
  await cluster.apply({ database: { backup: { schedule: '@daily', storage } }, ...spec });
  return cluster;
}

describe('backups', () => {
  test('one waits for the first migration, says so, and no second Job runs beside it', async () => {
    const cluster = await withBucket();
    const { sees, disabled, press } = await open(cluster);
    await disabled('Back up now', 'Airflow has not set up its database yet.');
    await disabled('Open Airflow', 'demo has no API server that is ready.');
    expect((await cluster.plenum('open', 'demo', '--no-browser')).stderr).toContain('no API server');
    expect((await cluster.plenum('backup', 'demo', '--no-wait')).stdout).toContain(
      'has not set up its database',
    );
    await sees('A backup was asked for, and waits', 'Backups');

    await platform.workloads.endJob(await cluster.runningJob('migration'));
    const first = await cluster.runningJob('backup');
    await sees(`The Job ${first.metadata.name} has no pod yet`, 'Backups');
    await disabled('Back up now', 'A backup is already under way.');
    await cluster.plenum('backup', 'demo', '--no-wait');
    await cluster.requestSync();
    expect(await cluster.list(jobs, 'backup')).toHaveLength(1);
    expect((await cluster.child(cronJobs, 'backup')).spec.suspend).toBe(true);

    await platform.workloads.endJobWithReport(first, reportOn('one', 'request', Date.now()));
    await platform.workloads.endJobWithReport(
      await cluster.runningJob('backup'),
      reportOn('two', 'request', Date.now() + 1000),
    );
    await cluster.until(({ status }) => expect(status.backups.lastRequest.backup).toBe('two'));
    await eventually(async () => expect((await cluster.child(cronJobs, 'backup')).spec.suspend).toBe(false));
    await press('Back up now');
    await sees('Backing up', 'Backups');
  });

  test('a failed cluster refuses one, and leads with its cause and the field that mends it', async () => {
    const cluster = await withBucket({ version: '3.9.9' });
    cluster.inside.holdsJobs = false;
    const { page, badge, disabled, press, field } = await open(cluster);
    await badge('Failed');
    await disabled('Back up now', 'Airflow has not set up its database yet.');
    expect(await cluster.plenum('backup', 'demo')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has not set up'),
    });
    await client.patch(airflowClusters, cluster.ref, {
      metadata: { annotations: { [annotations.backupRequest]: 'by-hand' } },
    });
    await cluster.until(({ status }) =>
      expect(status.backups.lastRequest).toEqual({ id: 'by-hand', failure: expect.any(String) }),
    );
    expect((await cluster.plenum('status', 'demo')).stdout).toMatch(
      /\n\nProblems\n +✗ ImageResolved +UnknownVersion[^]*✓ \d+ healthy/,
    );

    const lead = page.locator('main > .notice').first();
    expect(await lead.textContent()).toMatch(/^Unknown version.*Set Version to one of/);
    await lead.getByRole('link', { name: 'Version' }).click();
    await field('spec.version').and(page.locator(':focus')).fill('3.3.2');
    await press('Save changes');
    await badge('Ready');
    await page.getByRole('link', { name: 'Open Airflow' }).waitFor();
  });
});

test('a double click pauses once, and the page says so until Airflow has stopped', async () => {
  const cluster = await platform.readyCluster();
  const { page, region, sees, badge, disabled, press } = await open(cluster);
  const task = await cluster.addPod('task', 'long', { phase: 'Running' });
  const state = { terminated: { exitCode: 143 } };
  const containerStatuses = [{ name: 'base', image: 'x', imageID: '', ready: false, restartCount: 0, state }];
  const stopped = await cluster.addPod('triggerer', 'stopped', { phase: 'Failed', containerStatuses });
  await sees('exited with code 143', 'Components');
  await client.patch(pods, stopped.metadata, { metadata: { finalizers: ['test.example/hold'] } });
  await client.delete(pods, stopped.metadata);

  // The second click comes when the button has turned into Resume.
  await press('Pause');
  await page.getByRole('button', { name: 'Resume', exact: true }).dispatchEvent('click', { detail: 2 });
  await badge('Pausing');
  await sees('Terminating', 'Components');
  expect(await region('Components').textContent()).not.toContain('code 143');
  expect(await cluster.get()).toMatchObject({ spec: { pause: true }, status: { phase: 'Provisioning' } });
  expect((await cluster.plenum('list')).stdout).toMatch(/demo +Pausing/);

  await client.delete(pods, task.metadata);
  await badge('Paused');
  await disabled('Open Airflow', 'demo is paused. Resume it first.');
  await sees('its data is kept until you resume it');
  expect((await cluster.get()).metadata.generation).toBe(2);
});

test('the list counts the DAGs and broken files of every source, and a bad branch leads to its field', async () => {
  const cluster = await platform.readyCluster({
    extraDags: [{ name: 'more', git }],
    deletionProtection: true,
  });
  const importErrors = [{ file: 'bad.py', message: 'SyntaxError' }];
  cluster.inside.reportExtraSources({
    name: 'more',
    revision: 'abc',
    lastSuccessAt: '2026-01-01T00:00:00Z',
    count: 4,
    importErrors,
    importErrorCount: 30,
  });
  const { page, region, sees, follow, disabled, field } = await open(cluster, 'clusters');
  await page.getByRole('row', { name: /^demo Protected.* 5 30 import errors/ }).waitFor();
  expect((await cluster.plenum('list')).stdout).toMatch(/demo +Ready +\S+ +5 .*30 import errors/);

  await follow('demo');
  await sees('30 DAG files can’t be imported');
  await sees('And 29 more files', 'DAGs');
  await disabled('Delete', 'demo is protected. Switch its deletion protection off first.');
  await sees(/^\d+ healthy$/, 'Conditions');
  expect(await region('Conditions').locator('.mark.good:visible').count()).toBe(0);

  cluster.inside.reportSource({
    problem: { reason: 'RefNotFound', message: 'It has no such branch.', needsPerson: true },
  });
  await follow('Edit DAGs › Git › Branch or tag');
  await field('spec.dags.git.ref').and(page.locator(':focus')).waitFor();
});

test('paused reconciliation is said, spins nothing, and can be resumed', async () => {
  const cluster = await platform.draft();
  await cluster.apply({ reconciliationPaused: true });
  await client.patch(airflowClusters, cluster.ref, {
    metadata: { annotations: { [annotations.syncRequest]: 'unanswered' } },
  });
  const { page, badge, disabled, follow, press } = await open(cluster, 'clusters');
  await page.getByRole('row', { name: /^demo.*Reconciliation paused/ }).waitFor();
  await follow('demo');
  await disabled('Sync DAGs', /reconciliation of demo is paused/);
  expect(await page.locator('.icon-busy').count()).toBe(0);
  await press('Resume reconciliation');
  await badge('Ready');
});

test('a cluster that is being deleted can be neither opened nor saved', async () => {
  const cluster = await platform.readyCluster();
  const { url, sees, disabled, field, follow } = await open(cluster, 'clusters/demo/edit');
  await field('spec.dags.git.ref').fill('next');
  await cluster.holdDeletion();
  await client.delete(airflowClusters, cluster.ref);
  await disabled('Save changes', 'demo is being deleted.');
  // As a page that has not heard of the deletion yet would.
  const { metadata, spec } = await cluster.get();
  const answer = await fetch(new URL(`/api/v1/namespaces/${cluster.namespace}/clusters`, url), {
    method: 'POST',
    headers: { authorization: `Bearer ${url.split('=')[1]}`, 'content-type': 'application/json' },
    body: JSON.stringify({ name: 'demo', spec: { ...spec, pause: true }, base: { uid: metadata.uid, spec } }),
  });
  expect([answer.status, await answer.json()]).toMatchObject([409, { reason: 'Deleting' }]);
  await follow('demo');
  await sees('Deleting');
  for (const name of ['Open Airflow', 'Pause', 'Edit', 'Back up now'])
    await disabled(name, 'demo is being deleted.');
});

describe('every page', () => {
  test('the picker follows the namespaces, and one that doesn’t exist is named as the cause', async () => {
    const { page, sees } = await open({ namespace: 'later' }, 'clusters');
    await sees('There is no namespace later');
    expect((await platform.plane.plenum(['list', '-n', 'later'])).stderr).toContain(
      'There is no namespace later',
    );
    await client.create(namespaces, { metadata: { name: 'later' } });
    await sees('No clusters in later');

    await page.getByRole('radio', { name: 'All namespaces' }).check();
    await page.getByRole('combobox', { name: 'Namespace' }).selectOption('later');
    await page.getByRole('radio', { name: 'This namespace', checked: true }).waitFor();
    await sees('No clusters in later');
  });

  test('a refusal stays on its page, and Back returns to where the page was scrolled', async () => {
    const cluster = await platform.readyCluster();
    const viewer = await connectAsMember(platform.plane, cluster.namespace);
    const { page, sees, follow, disabled } = await open(cluster, 'clusters/demo', viewer);
    await disabled('Pause', /You need the right to patch airflowclusters/);
    await page.getByRole('button', { name: 'Pause' }).click({ force: true });
    await sees('Not possible now');

    await sees('Scheduler', 'Components');
    const scrollTop = () => page.locator('main').evaluate((main) => main.scrollTop);
    await page
      .locator('main')
      .evaluate(
        (main) =>
          new Promise((scrolled) => (main.addEventListener('scroll', scrolled), main.scrollTo(0, 400))),
      );
    await follow('Plans');
    await sees('No plans in');
    await page.locator('.toast').waitFor({ state: 'detached' });
    await page.goBack();
    await eventually(async () => expect(await scrollTop()).toBe(400));
    await follow('Clusters');
    await follow('demo');
    await sees('Scheduler', 'Components');
    expect(await scrollTop()).toBe(0);
  });
});
