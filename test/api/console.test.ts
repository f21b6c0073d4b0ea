// The console in Chromium, on a real API server whose pods are simulated.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { parse } from 'yaml';
import { buildConsole } from '../../console/build.js';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import { pods } from '../../src/kube/resources.ts';
import { startPlans } from '../../src/plans/controller.ts';
import { serveConsole } from '../../src/server/console/serve.ts';
import { startTaskQueue } from '../../src/tasks/queue.ts';
import { connectAsMember, launchConsole, markup, serveWith, visit } from '../support/console.ts';
import { eventually } from '../support/eventually.ts';
import { faultyProxy } from '../support/faulty-proxy.ts';
import { everything, plansIn } from '../support/plans.ts';
import { kubeletFor, queueIn, toolbox } from '../support/tasks.ts';
import { unplaced } from '../support/unplaced.ts';
import { git, startPlatform } from './airflow-fixture.ts';

let platform, plane, queueControllers;

beforeAll(async () => {
  [platform] = await Promise.all([startPlatform([], ['objectStore.bundled.enabled=false']), buildConsole()]);
  plane = platform.plane;
  await platform.runOperator();
  queueControllers = await plane.runControllers((runtime, settings) =>
    startPlans(runtime, { settings, ...startTaskQueue(runtime, { settings, placement: unplaced }) }),
  );
});

afterAll(async () => {
  await queueControllers?.stop();
  await platform?.stop();
});

const serve = (namespace, connection = plane.connection) => serveWith(connection, namespace);
const member = (namespace, ...verbs) => connectAsMember(plane, namespace, ...verbs);

const asEditor = async (namespace) =>
  visit(await serve(namespace, await member(namespace, 'create', 'update', 'patch', 'delete')));

describe('the way in', () => {
  test('only the console’s own page, with the secret, is answered', async () => {
    const { origin, hash, host, port } = new URL(await serve('default'));
    const secret = hash.replace('#secret=', '');
    const authorization = `Bearer ${secret}`;
    const answer = async (path, headers = {}) =>
      (await once(get(origin + path, { headers }), 'response'))[0].resume();
    const statusOf = async (headers) =>
      (await answer('/api/v1/namespaces/default/tasks', headers)).statusCode;
    expect(await statusOf({ authorization, origin })).toBe(200);
    expect(await statusOf({})).toBe(401);
    expect(await statusOf({ authorization: `${authorization}x` })).toBe(401);
    expect(await statusOf({ authorization, origin: 'http://127.0.0.1:1' })).toBe(403);
    expect(await statusOf({ authorization, origin: 'null' })).toBe(403);
    expect(await statusOf({ authorization, host: `elsewhere.example:${port}` })).toBe(403);
    expect((await answer('/')).headers['content-security-policy']).toMatch(
      /default-src 'none'.*frame-ancestors 'none'/,
    );

    const handshake = (protocols, options) => {
      const socket = new WebSocket(`ws://${host}/live`, protocols, options);
      return once(socket, 'open').then(
        () => (socket.close(), 'open'),
        (error) => error.message,
      );
    };
    expect(await handshake([secret], { origin })).toBe('open');
    expect(await handshake([], { origin })).toMatch(/401/);
    expect(await handshake([secret], { origin: 'https://elsewhere.example' })).toMatch(/403/);
  });

  test('the command gives the browser its secret in a private file, and its tab ends with it', async () => {
    const folder = await mkdtemp(join(tmpdir(), 'plenum-browser-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    const BROWSER = join(folder, 'browser');
    await writeFile(BROWSER, '#!/bin/sh\nprintf %s "$*" > "$0.tmp" && mv "$0.tmp" "$0.args"\n', {
      mode: 0o755,
    });
    const { url, stop } = await launchConsole({ ...plane.env, BROWSER }, []);
    const given = await eventually(() => readFile(`${BROWSER}.args`, 'utf8'));
    expect(given).not.toContain(url.split('=')[1]);
    expect((await stat(fileURLToPath(given))).mode & 0o077).toBe(0);

    const { page, sees } = await visit(given);
    await sees('No clusters in default');
    expect(page.url()).not.toContain('secret');
    const port = Number(new URL(url).port);
    const second = await plane.plenum(['console', '--no-browser', '--port', String(port)]);
    expect(second).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`Can't listen on port ${port}`),
    });

    expect(await stop()).toBe(0);
    expect(existsSync(fileURLToPath(given))).toBe(false);
    await sees('Reconnecting');
    const next = await serveConsole({ client: plane.client, context: 'test', namespace: 'default' }, port);
    onTestFinished(() => next.close());
    await sees('This tab is not signed in');
    await page.goto(next.url);
    await sees('No clusters in default');
  });

  test('a viewer sees everything in their namespace, and is told what they may not do', async () => {
    const { namespace } = await platform.readyCluster();
    const { page, sees, disabled, follow } = await visit(await serve(namespace, await member(namespace)));
    await follow('demo');
    await sees('Scheduler', 'Components');
    await disabled('Delete', `You need the right to delete airflowclusters in the namespace ${namespace}`);
    expect(await page.getByRole('button', { name: 'Pause' }).isDisabled()).toBe(true);
    await follow('Edit');
    await sees('You may not change airflowclusters');
    await page.getByLabel('Namespace').fill('default');
    await page.keyboard.press('Enter');
    await sees('You may not list airflowclusters in the namespace default');
  });

  test('an outage of Kubernetes is shown, and what changed meanwhile arrives after it', async () => {
    const namespace = await plane.createNamespace('console');
    const queue = queueIn(plane.client, namespace);
    await queue.task('before', { hold: true });
    const proxy = await faultyProxy(plane.connection);
    const { page, sees, follow } = await visit(await serve(namespace, proxy.connection));
    await follow('Queue');
    await sees('before');
    proxy.cut();
    await sees("Can't reach Kubernetes");
    await plane.client.delete(tasks, { namespace, name: 'before' });
    await queue.task('meanwhile', { hold: true });
    proxy.mend();
    await sees('meanwhile');
    await page.getByText('out of date').first().waitFor({ state: 'detached' });
    expect(await page.getByText('before', { exact: true }).count()).toBe(0);
  });
});

describe('clusters', () => {
  test('one is created in the form, watched, synced, paused, resumed and deleted', async () => {
    const cluster = await platform.draft('sales');
    const { page, sees, badge, disabled, press, follow, field } = await asEditor(cluster.namespace);
    await follow('New cluster');
    await field('metadata.name').fill('sales');
    await field('spec.dags.git.repo').fill('https://me:token@git.example/dags.git');
    await sees('repo must not hold credentials', 'DAGs');
    await field('spec.dags.git.repo').fill(git.repo);
    await page.getByRole('switch', { name: 'Deletion protection' }).check();
    await follow('Queue');
    await page.goBack();
    await sees('Kubernetes would accept this');
    expect(await cluster.get()).toBeUndefined();
    const manifest = parse(await page.getByLabel('YAML', { exact: true }).textContent());
    expect(manifest.spec).toEqual({ dags: { source: 'git', git }, deletionProtection: true });
    await press('Create the cluster');
    await badge('Ready');
    expect(await cluster.get()).toMatchObject(manifest);
    await sees('phase is Ready', 'Events');

    cluster.inside.unsynced = { revision: 'second', importErrors: [{ file: 'bad.py', message: markup }] };
    await press('Sync DAGs');
    await sees(markup, 'DAGs');
    const waiting = { reason: 'ImagePullBackOff', message: 'no such image' };
    const container = {
      name: 'base',
      image: 'x',
      imageID: '',
      ready: false,
      restartCount: 0,
      state: { waiting },
    };
    await cluster.addPod('triggerer', 'stuck', { phase: 'Pending', containerStatuses: [container] });
    await sees('no such image', 'Components');
    await plane.client.delete(pods, { namespace: cluster.namespace, name: 'stuck' });
    expect(await page.locator('main img').count()).toBe(0);

    await press('Pause');
    await badge('Paused');
    await press('Resume');
    await badge('Ready');
    await disabled('Back up now', /object store/);

    await disabled('Delete', 'sales is protected');
    await cluster.patch({ deletionProtection: false });
    await cluster.holdDeletion();
    await press('Delete');
    expect(await page.getByRole('button', { name: 'Delete the cluster' }).isDisabled()).toBe(true);
    await page.keyboard.type('sales\n');
    await page.getByRole('row', { name: /^sales.*Deleting/ }).waitFor();
    expect((await cluster.get()).metadata.deletionTimestamp).toBeDefined();
  });

  test('an edit changes only what was edited, whatever others do meanwhile', async () => {
    const cluster = await platform.draft();
    const spec = {
      reconciliationPaused: true,
      dags: { git },
      config: { core: { parallelism: 32, default_timezone: 'utc' } },
      env: [
        { name: 'NOTE', value: 'two\nlines' },
        { name: 'EMPTY', value: '' },
      ],
      podTemplate: { spec: { nodeSelector: { since: '2024-01-01', on: 'yes' } } },
    };
    const before = await plane.client.create(airflowClusters, { metadata: cluster.ref, spec });
    const { page, sees, press, goTo, field } = await asEditor(cluster.namespace);
    await goTo(`${cluster.namespace}/clusters/demo/edit`);
    expect(await page.getByRole('radio', { name: 'S3' }).first().isDisabled()).toBe(true);

    // Only Kubernetes knows the rules about changes.
    await page.locator('summary', { hasText: /^Database/ }).click();
    await page
      .locator('summary', { hasText: /^Storage/ })
      .first()
      .click();
    await field('spec.database.storage.size').fill('1Gi');
    await page.locator('.field .fault', { hasText: "size can't shrink" }).waitFor();
    await field('spec.database.storage.size').fill('20Gi');

    await field('spec.dags.git.ref').fill('mine');
    await cluster.patch({ dags: { git: { ref: 'theirs', subPath: 'dags' } }, publicAccess: false });
    await press('Save changes');
    await sees('was changed by someone else', 'DAGs');
    await field('spec.dags.git.ref').fill('');
    await press('Add to Environment');
    await page.keyboard.type('REGION');
    await field('spec.env[2].value').fill('eu');
    await press('Save changes');
    await sees('Saved demo');

    const expected = structuredClone(before.spec);
    Object.assign(expected.dags.git, { ref: 'theirs', subPath: 'dags' });
    expected.database.storage.size = '20Gi';
    expected.env.push({ name: 'REGION', value: 'eu' });
    expect((await cluster.get()).spec).toEqual({ ...expected, publicAccess: false });
  });

  test('the form has a control for every field of the spec', async () => {
    const { page, goTo } = await visit(await serve('default'));
    await goTo('default/clusters//new');
    await page.getByLabel('YAML', { exact: true }).waitFor();
    for (const fold of await page.locator('details.panel > summary').all()) await fold.click();
    const unshown = async () => {
      const shown = await page
        .locator('label[for], .fold.nested > summary')
        .evaluateAll((all) => all.map((each) => each.htmlFor ?? each.parentElement.id));
      return Object.keys(airflowClusters.spec.shape).filter(
        (name) => !shown.some((id) => `${id}.`.startsWith(`field-spec.${name}.`)),
      );
    };
    await eventually(async () => expect(await unshown()).toEqual([]), { seconds: 10 });
  });
});

describe('the queue', () => {
  test('it says why each task waits and for whom, and tasks are canceled and resubmitted', async () => {
    const namespace = await plane.createNamespace('console');
    const [queue, kubelet] = [queueIn(plane.client, namespace), kubeletFor(plane.client, namespace)];
    const { page, region, sees, badge, press, follow } = await asEditor(namespace);
    await follow('Queue');
    await sees(`No tasks in ${namespace}`);

    await Promise.all([kubelet.limitPods(1), queue.kind('scan'), queue.subject('shop')]);
    await queue.addon('scanner', { kinds: ['scan'], container: { image: toolbox } });
    await queue.task('first', { kind: 'scan', subject: 'shop' });
    await kubelet.run('first');
    await queue.task('second', { kind: 'scan', subject: 'shop', priority: 3, data: { depth: 2 } });
    await queue.task('third');
    const report = { total: 8, completed: 3, activity: [markup] };
    await plane.client.patch(tasks, { namespace, name: 'first' }, { status: { report } }, 'status');
    await sees('1 of 1', 'Quota in use');
    await sees('3 of 8');
    await sees('The ResourceQuota "room" has no room');
    await page.getByRole('radio', { name: 'Timeline' }).check();
    await page.getByRole('img', { name: /^Waited .*, running/ }).waitFor();

    await press('Postponed 1');
    await sees(/^1 task$/);
    await follow(/second/);
    await region('It waits for')
      .getByRole('link', { name: /^first/ })
      .click();
    await sees(markup, 'Progress');
    expect(await page.locator('main img').count()).toBe(0);

    await page.goBack();
    await badge('Postponed');
    await press('Cancel');
    await press('Cancel the task');
    await badge('Canceled');
    await press('Resubmit');
    await badge('Postponed');
    const copy = await queue.get(await page.getByRole('heading', { level: 1 }).textContent());
    expect(copy.spec).toEqual({ ...(await queue.get('second')).spec, cancel: false });
  });

  test('a plan is a tree with each task’s state', async () => {
    const namespace = await plane.createNamespace('console');
    const plans = plansIn(plane.client, namespace);
    await plans.grant([everything]);
    const { page, sees, follow } = await asEditor(namespace);
    await follow('Plans');
    await sees(`No plans in ${namespace}`);
    const map = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
    await plans.apply('setup', {
      run: 'all',
      resources: { good: map('good'), bad: map('Not A Name') },
      tasks: {
        all: { multi: { tasks: ['first', 'rest'] } },
        first: { resources: ['good'] },
        rest: { multi: { tasks: ['broken', 'never'] } },
        broken: { resources: ['bad'] },
        never: { delete: {}, resources: ['good'] },
      },
    });
    await follow('setup');
    await page.getByRole('img', { name: 'all: Failed' }).waitFor();
    const marks = (selector) =>
      page.locator(`${selector} > li > .node > .mark`).evaluateAll((all) => all.map(({ title }) => title));
    expect(await marks('.tree > li > ol')).toEqual(['first: Succeeded', 'rest: Failed']);
    expect(await marks('.tree ol ol')).toEqual(['broken: Failed', 'never: Pending']);
    await sees('Not A Name', 'Tasks');
  });
});
