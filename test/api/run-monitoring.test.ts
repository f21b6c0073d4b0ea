// The series of runs, their alerts and the dashboard, in a real Prometheus that scrapes the controllers.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { storedReport } from '../../src/airflow/runs/stored.ts';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { timestamp } from '../../src/kube/clock.ts';
import { configMaps } from '../../src/kube/resources.ts';
import { ensurePrograms } from '../../src/local/programs.ts';
import { run } from '../../src/local/run.ts';
import { packagePath } from '../../src/package-root.ts';
import { eventually } from '../support/eventually.ts';
import { output } from '../support/kubernetes.ts';
import { startPrometheus } from '../support/prometheus.ts';
import { movableClock, startPlatform } from './airflow-fixture.ts';

let platform, prometheus;
const clock = movableClock();
const page = () => platform.operator.runtime.metrics.metrics();

beforeAll(async () => {
  platform = await startPlatform();
  await platform.runOperator({ clock });
  // Twice, as when an old leader is still scraped beside the new one.
  prometheus = await startPrometheus(page, page);
});

afterAll(async () => {
  await prometheus?.stop();
  await platform?.stop();
});

const began = Math.floor(Date.now() / 1000) * 1000;
const ago = (minutes: number) => began - minutes * 60_000;
const odd = 'it\'s "a\\b" {x}';
const troubled = {
  dagId: odd,
  paused: false,
  lastSuccessAt: ago(90),
  lastFailureAt: ago(1),
  lastDurationMs: 1500,
  usualDurationMs: 60_000,
  dueAt: ago(30),
  runningSince: ago(40),
  taskQueuedSince: ago(20),
  runs: { queued: 2, running: 1, failed: 3 },
  tasks: { scheduled: 4, queued: 5, running: 6 },
};
const lastRun = { dagId: odd, runId: 'the-run-id', type: 'manual', state: 'failed' };
const report = { dags: [troubled], omittedDags: 7, recent: [lastRun] };
const oldBackup = {
  name: 'b',
  finishedAt: timestamp(ago(9000)),
  size: 1,
  airflowVersion: '3.1.8',
  cause: 'schedule',
};
const runAlerts = ['AirflowRunFailed', 'AirflowRunLate', 'AirflowRunSlow', 'AirflowTaskQueuedLong'];

async function reporting(spec = {}) {
  const cluster = await platform.draft();
  cluster.inside.runs = report;
  await cluster.apply(spec);
  await cluster.reaches('Ready');
  const series = (metric: string) => prometheus.query(`${metric}{namespace="${cluster.namespace}"}`);
  return {
    ...cluster,
    stored: async () => storedReport(await cluster.child(configMaps, 'runs')),
    setStatus: (status) => platform.plane.client.patch(airflowClusters, cluster.ref, { status }, 'status'),
    shows: (metric: string, ...values: number[]) =>
      eventually(async () => {
        const found = await series(`plenum_airflow_${metric}`);
        expect(new Set(found.map(({ value }) => value))).toEqual(new Set(values));
      }),
    /** Pending or firing, each once. */
    alerts: (names: string[], among = /Run|Task|Wake/) =>
      eventually(async () => {
        const active = (await series('ALERTS')).map(({ alertname }) => alertname);
        expect(active.filter((name) => among.test(name)).toSorted((a, b) => a.localeCompare(b))).toEqual(
          names,
        );
      }),
    /** Lets the time between reads pass, until the DAG server has been asked twice. */
    async twoReads() {
      const wanted = cluster.inside.runRequests + 2;
      await eventually(() => {
        clock.advance(10_000);
        expect(cluster.inside.runRequests).toBeGreaterThanOrEqual(wanted);
      });
      await platform.operator.runtime.idle();
    },
  };
}

test('a DAG in trouble raises each alert once, and each of the dashboard’s queries gives data', async () => {
  const cluster = await reporting();
  await cluster.alerts(runAlerts);
  await cluster.shows('dag_last_duration_seconds', 1.5);
  await cluster.shows('dags_omitted', 7);
  expect(await prometheus.query('ALERTS{alertname="AirflowRunFailed"}')).toMatchObject([
    { dag_id: odd, name: 'demo' },
  ]);
  expect(await page()).not.toContain(lastRun.runId);
  await run(['promtool', 'check', 'metrics'], {
    path: await ensurePrograms(['promtool']),
    input: await page(),
  });

  await cluster.setStatus({ backups: { newest: [oldBackup] } });
  const only = ['--set', 'monitoring.dashboard.enabled=true', '--show-only', 'templates/monitoring.yaml'];
  const { metadata, data } = parse(
    await output(platform.plane.helm(['template', packagePath('chart'), ...only])),
  );
  expect(metadata.labels.grafana_dashboard).toBe('1');
  const { panels, templating } = JSON.parse(data['plenum-airflow.json']);
  const chosen = { namespace: cluster.namespace, name: 'demo', dag_id: '.*' };
  const ask = (text: string) => prometheus.query(text.replaceAll(/\$(\w+)/g, (_, name) => chosen[name]));

  const queries = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
  expect(queries.length).toBeGreaterThanOrEqual(panels.length);
  for (const query of queries) await eventually(async () => expect(await ask(query), query).not.toEqual([]));
  for (const { query } of templating.list.filter(({ type }) => type === 'query')) {
    const [, selector, label] = /^label_values\((.+), (\w+)\)$/.exec(query)!;
    expect((await ask(selector!))[0], query).toHaveProperty(label!);
  }
  const tasks = await ask(panels.find(({ title }) => title === 'Tasks').targets[0].expr);
  expect(Object.fromEntries(tasks.map(({ state, value }) => [state, value]))).toEqual(troubled.tasks);
});

test('recent runs are stored when they change, and a paused cluster keeps only its failure', async () => {
  const cluster = await reporting();
  await eventually(async () =>
    expect(await cluster.stored()).toEqual({ dags: [], omittedDags: 0, recent: [lastRun] }),
  );
  const writes = () =>
    platform.operator.writes.filter((write) => write.endsWith(`${cluster.namespace}/configmaps/demo-runs`));
  await cluster.twoReads();
  expect(writes()).toHaveLength(1);
  cluster.inside.runs = { ...report, recent: [] };
  await cluster.twoReads();
  expect(await cluster.stored()).toMatchObject({ recent: [] });

  await cluster.alerts(runAlerts);
  await cluster.patch({ pause: true });
  await cluster.alerts(['AirflowRunFailed']);
});

test('a DAG server that fails or talks nonsense raises one alert of its own, and none on waits', async () => {
  const cluster = await reporting();
  await cluster.shows('runs_current', 1);
  for (const answer of [new Error('It is away.'), { dags: [{ ...troubled, dueAt: 'soon' }] }]) {
    cluster.inside.runs = answer;
    await cluster.twoReads();
  }
  clock.advance(120_000);
  await cluster.alerts(['AirflowRunFailed', 'AirflowRunsUnknown']);
  expect(await cluster.stored()).toMatchObject({ recent: [lastRun] });
});

test('a sleep begins with a last read, whose series outlast the operator, at no request and no write', async () => {
  const cluster = await reporting({
    sleep: { afterIdle: '1m' },
    database: { backup: { schedule: 'never' } },
  });
  await cluster.shows('dag_last_failure_timestamp_seconds', ago(1) / 1000);
  // A run fails after the last regular read. With no fingerprint, the operator leaves the source alone.
  const { inside } = cluster;
  const agenda = { ...inside.agenda, sources: {} };
  const last = { ...report, dags: [{ ...troubled, lastFailureAt: began }] };
  Object.defineProperty(inside, 'agenda', { get: () => ((inside.runs = last), agenda) });
  clock.advance(120_000);
  await cluster.reaches('Sleeping');
  expect(await cluster.stored()).toEqual(last);
  const asked = inside.runRequests;

  await platform.runOperator({ clock });
  clock.advance(300_000);
  await cluster.shows('asleep', 1);
  await cluster.shows('runs_current', 1);
  await cluster.shows('dag_last_failure_timestamp_seconds', began / 1000);
  await cluster.shows('dag_sync_age_seconds');
  await cluster.alerts(runAlerts, /^Airflow(?!ClusterDegraded|DagsOmitted)/);
  expect(inside.runRequests).toBe(asked);
  // A new operator only points the cluster's Service at itself.
  const writes = platform.operator.writes.filter((write) => write.includes(`/${cluster.namespace}/`));
  expect(writes).toEqual([expect.stringMatching(/demo-door$/)]);

  // A wake that never comes.
  await cluster.patch({ reconciliationPaused: true });
  await cluster.setStatus({
    sleep: { until: timestamp(ago(6)), backedUp: true },
    backups: { newest: [oldBackup] },
  });
  await cluster.alerts(['AirflowWakeOverdue'], /Wake/);
  await cluster.shows('backup_age_seconds', 0);
});
