// The operator's side of sleep, with simulated pods and a clock that the tests put forward.
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { buildConsole } from '../../console/build.js';
import { readPythonPackage } from '../../src/airflow/pod/python-package.ts';
import { timestamp } from '../../src/kube/clock.ts';
import { findCondition } from '../../src/kube/conditions.ts';
import * as kube from '../../src/kube/resources.ts';
import { serveWith, visit } from '../support/console.ts';
import { eventually } from '../support/eventually.ts';
import { startGitHost } from '../support/loopback-git.ts';
import { movableClock, reportOn, startPlatform } from './airflow-fixture.ts';

let platform, gitHost, site;
let clock = movableClock();
const [minute, hour] = [60_000, 3_600_000];
const inFuture = (ms: number) => timestamp(clock.now() + ms);
const clusters = [];

beforeAll(async () => {
  [platform, gitHost] = await Promise.all([startPlatform(), startGitHost(), buildConsole()]);
  site = await gitHost.serveHttp();
  await platform.runOperator({ clock });
});

afterEach(async () => {
  site.onRequest = undefined;
  // So that the next test's clock wakes none of them.
  for (const cluster of clusters.splice(0)) await cluster.patch({ reconciliationPaused: true });
});

afterAll(() => Promise.all([platform?.stop(), gitHost?.stop()]));

async function sleeper(spec = {}) {
  const repository = await gitHost.createRepository();
  const commit = await repository.commit({ 'a.py': 'a' });
  const cluster = await platform.readyCluster({
    dags: { git: { repo: `${site.url}/${repository.name}` } },
    sleep: { afterIdle: '5m' },
    database: { backup: { schedule: 'never' } },
    ...spec,
  });
  clusters.push(cluster);
  cluster.inside.agenda.sources = { dags: commit };
  const says = (text: string) =>
    cluster.until((object) => expect(findCondition(object, 'Awake')?.message).toContain(text));
  return {
    ...cluster,
    repository,
    says,
    async sleeps() {
      await says('at the earliest');
      clock.advance(6 * minute);
      return (await cluster.reaches('Sleeping')).sleep;
    },
    /** Returns what the Event says. */
    async wakes() {
      await cluster.until(({ status }) =>
        expect([status.phase, status.sleep?.state]).toEqual(['Ready', undefined]),
      );
      return eventually(async () => {
        const wakings = (await cluster.list(kube.events)).filter(({ reason }) => reason === 'Waking');
        return wakings.at(-1).message;
      });
    },
    door: async (path: string, headers = {}) => {
      const { ports } = await cluster.child(kube.endpointSlices, 'door');
      return fetch(`http://127.0.0.1:${ports[0].port}${path}`, { headers });
    },
  };
}

test('it sleeps with no pod and no write, across a restart, and wakes ahead of the next run', async () => {
  const cluster = await sleeper({ executor: { celery: {} } });
  const next = { at: inFuture(3 * hour), what: 'a run of daily' };
  cluster.inside.agenda.next = next;
  const { until } = await cluster.sleeps();
  expect(Date.parse(next.at) - Date.parse(until)).toBe(90_000);
  expect(await cluster.list(kube.pods)).toEqual([]);
  expect(await cluster.shows('Ready', 'Sleeping')).toMatchObject({
    status: 'False',
    message: `It sleeps until ${until}, and then wakes for a run of daily at ${next.at}.`,
  });
  expect(await cluster.shows('DatabaseReady', 'Sleeping')).toMatchObject({ status: 'False' });
  expect((await cluster.child(kube.cronJobs, 'cleanup')).spec.suspend).toBe(true);

  await platform.runOperator({ clock });
  const polls = async (count: number) => {
    for (let asked = 0; count-- > 0; asked = 0) {
      site.onRequest = () => asked++;
      await eventually(() => {
        if (!asked) clock.advance(minute);
        expect(asked).toBeGreaterThan(0);
      });
      await platform.operator.runtime.idle();
    }
  };
  await polls(1);
  platform.operator.writes.length = 0;
  await polls(3);
  expect(platform.operator.writes).toEqual([]);
  expect((await cluster.get()).status).toMatchObject({ phase: 'Sleeping', sleep: { until } });

  clock.advance(Date.parse(until) - clock.now());
  expect(await cluster.wakes()).toContain('a run of daily');
  clock.advance(31_000);
  await cluster.says(`It stays awake for a run of daily at ${next.at}.`);
  expect((await cluster.list(kube.deployments)).map(({ spec }) => spec.replicas)).toEqual(Array(7).fill(1));
  expect(await cluster.child(kube.endpointSlices, 'door')).toBeUndefined();
  expect((await cluster.child(kube.cronJobs, 'cleanup')).spec.suspend).toBe(false);
});

test('status says what keeps it awake', async () => {
  const cluster = await sleeper();
  const { agenda, activity } = cluster.inside;
  const after = (change: object, of: object, text: string) => {
    Object.assign(of, change);
    clock.advance(6 * minute);
    return cluster.says(text);
  };
  await after({ busy: 'The task a.b is running.', hasWaitingRuns: true }, agenda, 'The task a.b is running.');
  expect((await cluster.plenum('status', 'demo')).stdout).toContain('The task a.b is running.');
  activity.wait = { what: 'the deferred task a.b', until: null };
  await after({ busy: undefined }, agenda, 'It waits for the deferred task a.b, whose time is not known.');
  const usedAt = inFuture(4 * minute);
  await after({ usedAt, wait: null }, activity, `It was last in use at ${usedAt}`);
  await after(
    { wait: { what: 'a retry of a.b', until: inFuture(7 * minute) } },
    activity,
    'It stays awake for a retry',
  );

  activity.wait.until = inFuture(hour);
  clock.advance(minute);
  expect((await cluster.reaches('Sleeping')).sleep.next).toEqual({
    at: activity.wait.until,
    what: 'a retry of a.b',
  });
});

test('a run that is made while Airflow stops keeps the database up, and wakes it', async () => {
  const cluster = await sleeper();
  await cluster.says('at the earliest');
  const slowToStop = await cluster.addPod('api-server', 'slow-to-stop', { phase: 'Running' });
  const [database] = await cluster.list(kube.pods, 'database');
  clock.advance(6 * minute);
  await eventually(async () =>
    expect((await cluster.child(kube.deployments, 'scheduler')).spec.replicas).toBe(0),
  );
  expect(await cluster.shows('Ready', 'FallingAsleep')).toMatchObject({ phase: 'Provisioning' });

  // With no operator to see it at once.
  await platform.operator.stop();
  Object.assign(cluster.inside.agenda, {
    digest: 'a new run',
    next: { at: inFuture(0), what: 'a run of a' },
  });
  await platform.plane.client.delete(kube.pods, slowToStop.metadata);
  await platform.runOperator({ clock });
  expect(await cluster.wakes()).toBe('It wakes for work that came while it stopped.');
  expect((await cluster.list(kube.pods, 'database'))[0].metadata.uid).toBe(database.metadata.uid);
  expect((await cluster.get()).status.sleep.lastWake).toBeUndefined();
});

test('with reconciliationPaused, the Service is left to pods that are started by hand', async () => {
  const cluster = await sleeper();
  await cluster.sleeps();
  expect(await cluster.child(kube.endpointSlices, 'door')).toBeDefined();
  await cluster.patch({ reconciliationPaused: true });
  await eventually(async () => expect(await cluster.child(kube.endpointSlices, 'door')).toBeUndefined());
});

test('a wake time that passed with no operator is kept', async () => {
  const cluster = await sleeper();
  cluster.inside.agenda.next = { at: inFuture(hour), what: 'a run of hourly' };
  await cluster.sleeps();
  await platform.operator.stop();
  clock.advance(5 * hour);
  await platform.runOperator({ clock });
  expect(await cluster.wakes()).toContain('a run of hourly');
});

test('a browser, the CLI, a commit and a changed spec wake it, and a probe or an open tab does not', async () => {
  const cluster = await sleeper();
  const { since, until } = await cluster.sleeps();
  expect(until).toBeUndefined();
  expect((await cluster.door('/api/v2/monitor/health')).status).toBe(200);
  expect((await cluster.door('/ui/dags', { referer: 'https://airflow.example/' })).status).toBe(503);
  await platform.operator.runtime.idle();
  expect((await cluster.get()).status).toMatchObject({ phase: 'Sleeping', sleep: { since } });

  expect(await (await cluster.door('/', { accept: 'text/html' })).text()).toContain('Airflow is waking up');
  expect(await cluster.wakes()).toBe('It wakes for a request to Airflow.');

  await cluster.sleeps();
  expect((await cluster.plenum('wake', 'demo')).stdout).toBe('demo is awake.\n');
  expect((await cluster.get()).status.phase).toBe('Ready');

  await cluster.sleeps();
  cluster.inside.agenda.lastActiveAt = inFuture(minute);
  cluster.inside.agenda.sources = { dags: await cluster.repository.commit({ 'a.py': 'earlier' }) };
  clock.advance(minute);
  await cluster.wakes();

  await cluster.sleeps();
  expect((await cluster.plenum('resume', 'demo')).stdout).toBe('demo is Ready.\n');

  await cluster.sleeps();
  await cluster.patch({ pause: true });
  expect((await cluster.reaches('Paused')).sleep.state).toBeUndefined();
  expect(await cluster.child(kube.endpointSlices, 'door')).toBeUndefined();
  await cluster.patch({ pause: false, sleep: null });
  await cluster.until(({ status }) => {
    expect([status.phase, status.sleep, findCondition({ status }, 'Awake')]).toEqual([
      'Ready',
      undefined,
      undefined,
    ]);
  });
  expect((await cluster.list(kube.events)).map(({ message }) => message)).toEqual(
    expect.arrayContaining([
      'It wakes for a change of the DAG source "dags".',
      'It wakes for a changed spec.',
    ]),
  );
});

test('it wakes within an hour once a source has stopped answering the operator', async () => {
  const cluster = await sleeper();
  const { since } = await cluster.sleeps();
  const until = (check) =>
    eventually(async () => {
      const { sleep } = (await cluster.get()).status;
      clock.advance(minute);
      check(expect(sleep.until));
      return sleep;
    });
  clock.advance(5 * hour);
  site.login = 'someone:else';
  const blind = await until((time) => time.toBeDefined());
  expect(Date.parse(blind.until) - Date.parse(since)).toBeGreaterThan(6 * hour);
  await cluster.says('and then wakes, to read a DAG source');
  site.login = undefined;
  expect(await until((time) => time.toBeUndefined())).toMatchObject({ state: 'Stopped', since });
});

test("a source that can't be followed sets a time to wake before its host answers", async () => {
  const cluster = await sleeper();
  cluster.inside.agenda.sources = {};
  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  site.onRequest = () => answered;
  const { since, until } = await cluster.sleeps();
  answer();
  expect((Date.parse(until) - Date.parse(since)) / hour).toBeCloseTo(1, 1);
});

test('a commit that mends a source is noticed too', async () => {
  const cluster = await sleeper();
  cluster.inside.agenda.sources = {};
  await cluster.sleeps();
  await cluster.says('to read a DAG source');
  await cluster.repository.commit({ 'a.py': 'mended' });
  clock.advance(minute);
  expect(await cluster.wakes()).toContain('a change of the DAG source');
});

test('a part that does not come back leaves it awake, and not ready', async () => {
  const cluster = await sleeper();
  await cluster.sleeps();
  cluster.inside.neverReady = ({ metadata }) =>
    metadata.labels['app.kubernetes.io/component'] === 'triggerer';
  await cluster.door('/', { accept: 'text/html' });
  await eventually(async () => expect(await cluster.list(kube.pods, 'api-server')).toHaveLength(1));
  clock.advance(2 * minute);
  await cluster.says('It is not settled: see ComponentsReady.');
  const { phase, sleep } = (await cluster.get()).status;
  expect([phase, sleep.since]).toEqual(['Provisioning', undefined]);
});

test('only the database starts for a backup that is due, and the next is not needed', async () => {
  const { client } = platform.plane;
  // Kubernetes dates the CronJob by the real time.
  await platform.runOperator({ clock: (clock = movableClock()) });
  const due = new Date(clock.now() + 2 * hour);
  const storage = { type: 's3', s3: { bucket: 'vault' } };
  const cluster = await sleeper({
    database: { backup: { schedule: `0 ${due.getUTCHours()} * * *`, storage } },
  });
  const cronJob = () => cluster.child(kube.cronJobs, 'backup');
  await cluster.sleeps();
  await cluster.says('Its database runs for a backup at');
  expect((await cronJob()).spec.suspend).toBe(true);

  clock.advance(due.setUTCMinutes(0, 1) - clock.now());
  await eventually(async () => expect((await cronJob()).spec.suspend).toBe(false));
  expect(
    (await cluster.list(kube.pods)).map(({ metadata }) => metadata.labels['app.kubernetes.io/component']),
  ).toEqual(['database']);
  // As the CronJob's controller would.
  cluster.inside.holdsJobs = true;
  const { metadata, spec } = await cronJob();
  const ownerReferences = [
    { apiVersion: 'batch/v1', kind: 'CronJob', name: metadata.name, uid: metadata.uid, controller: true },
  ];
  const job = await client.create(kube.jobs, {
    metadata: { ...spec.jobTemplate.metadata, ...cluster.childRef('backup-1'), ownerReferences },
    spec: spec.jobTemplate.spec,
  });
  await platform.workloads.endJobWithReport(job, reportOn('nightly-1', 'schedule', clock.now()));
  await client.patch(
    kube.cronJobs,
    metadata,
    { status: { lastScheduleTime: timestamp(clock.now()) } },
    'status',
  );
  await eventually(async () => expect(await cluster.list(kube.jobs)).toEqual([]));
  for (const pod of await cluster.list(kube.pods, 'backup')) await client.delete(kube.pods, pod.metadata);
  expect((await cluster.reaches('Sleeping')).sleep.backedUp).toBe(true);

  clock.advance(72 * hour);
  await platform.operator.runtime.idle();
  expect((await cluster.child(kube.statefulSets, 'database')).spec.replicas).toBe(0);
  await cluster.plenum('wake', 'demo');
  expect(findCondition(await cluster.get(), 'BackedUp')).toMatchObject({ status: 'True' });
  expect((await cluster.list(kube.events)).map(({ reason }) => reason)).not.toContain('BackupOverdue');
});

test('the console shows the next wake, and wakes it only when asked', async () => {
  const cluster = await sleeper();
  cluster.inside.agenda.next = { at: inFuture(5 * hour), what: 'a run of <b>daily</b>' };
  const { region, follow, sees, press } = await visit(
    await serveWith(platform.plane.connection, cluster.namespace),
  );
  await follow('demo');
  await sees('at the earliest', 'Sleep');
  const { since, until } = await cluster.sleeps();
  await sees('a run of <b>daily</b>', 'Sleep');
  await region('Sleep')
    .locator(`time[datetime="${new Date(until).toJSON()}"]`)
    .waitFor();
  expect((await cluster.get()).status.sleep.since).toBe(since);
  await press('Wake');
  expect(await cluster.wakes()).toBe('It wakes for a request through Kubernetes.');
});

test('a new release of Plenum wakes nothing, and a cluster wakes on the release that it had', async () => {
  const cluster = await sleeper({ executor: { celery: {} } });
  await platform.plane.client.patch(kube.deployments, cluster.childRef('worker-default'), {
    spec: { replicas: 3 },
  });
  const image = async () =>
    (await cluster.child(kube.deployments, 'dag-server')).spec.template.spec.containers[0].image;
  const [before, { since }] = [await image(), await cluster.sleeps()];
  const pythonPackage = { ...(await readPythonPackage()), digest: 'next' };
  // With no slot, it never gets its turn.
  await platform.runOperator({
    clock,
    image: 'plenum:next',
    pythonPackage,
    rollout: { atOnce: 0, timeout: '10m' },
  });
  expect((await cluster.get()).status).toMatchObject({ phase: 'Sleeping', sleep: { since } });
  clock.advance(hour);
  await cluster.door('/', { accept: 'text/html' });
  await cluster.wakes();
  await cluster.shows('ReleaseApplied', 'AwaitingTurn');
  expect(await image()).toBe(before);
  expect((await cluster.child(kube.deployments, 'worker-default')).spec.replicas).toBe(3);
  expect((await cluster.child(kube.cronJobs, 'cleanup')).spec.suspend).toBe(false);

  await platform.runOperator({ clock, image: 'plenum:next' });
  await eventually(async () => expect(await image()).toBe('plenum:next'));
});

test('afterIdle is 15m if absent, and at least 30s', async () => {
  const cluster = await platform.draft();
  await expect(cluster.apply({ sleep: { afterIdle: '29s' } })).rejects.toThrow(
    'afterIdle must be at least 30s',
  );
  expect((await cluster.apply({ sleep: {}, reconciliationPaused: true })).spec.sleep).toEqual({
    afterIdle: '15m',
  });
});
