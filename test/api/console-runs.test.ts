// A cluster's recent runs in the console, from the operator's reads of a simulated DAG server.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildConsole } from '../../console/build.js';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { emptyRunReport } from '../../src/api/airflow/runs.ts';
import { timestamp } from '../../src/kube/clock.ts';
import { configMaps, roles } from '../../src/kube/resources.ts';
import { connectAsMember, markup, serveWith, visit } from '../support/console.ts';
import { movableClock, startPlatform } from './airflow-fixture.ts';

let platform;
const clock = movableClock();

beforeAll(async () => {
  [platform] = await Promise.all([startPlatform(), buildConsole()]);
  await platform.runOperator({ clock });
});

afterAll(() => platform?.stop());

const ago = (seconds: number) => Date.now() - seconds * 1000;
const ended = (hour: number, state: string) => {
  // The page's clock is up to a second behind, so on the hour it could still say 59m.
  const startedAt = ago(hour * 3600 + 600);
  const runId = `scheduled__${timestamp(startedAt)}`;
  return { dagId: 'sales_hourly', runId, type: 'scheduled', state, startedAt, endedAt: startedAt + 200_000 };
};

test('someone who may only read follows the runs, and keeps the last list while the cluster sleeps', async () => {
  const { client } = platform.plane;
  const cluster = await platform.readyCluster();
  const member = await connectAsMember(platform.plane, cluster.namespace);
  const { page, follow, sees, region, press } = await visit(await serveWith(member, cluster.namespace));
  const says = (text: string) => sees(text, 'Recent runs');
  const rows = () => region('Recent runs').locator('tbody tr').allInnerTexts();
  await follow('demo');
  await says('No run has been reported.');

  const recent = [
    { dagId: 'report', runId: markup, type: 'manual', state: 'queued' },
    {
      dagId: 'export',
      runId: 'asset_triggered__1',
      type: 'asset_triggered',
      state: 'running',
      startedAt: ago(90),
    },
    ended(1, 'failed'),
    ...[2, 3, 4, 5, 6].map((hour) => ended(hour, 'success')),
  ];
  cluster.inside.runs = { ...emptyRunReport, recent };
  clock.advance(10_000);
  await says(markup);
  expect((await rows()).map((row) => row.replaceAll(/\s+/g, ' ').trim()).slice(1, 3)).toEqual([
    expect.stringMatching(/^export asset_triggered__1 Running \dm ago Asset triggered \dm/),
    `sales_hourly ${recent[2]!.runId} Failed 1h ago Scheduled 3m 20s`,
  ]);
  expect(await rows()).toHaveLength(6);
  await press('Show the last 8 runs');
  await expect.poll(rows).toHaveLength(8);

  await platform.operator.stop();
  const status = { phase: 'Sleeping', sleep: { since: timestamp(Date.now()) } };
  await client.patch(airflowClusters, cluster.ref, { status }, 'status');
  await says('As of when it went to sleep');
  expect(await rows()).toHaveLength(8);

  await client.patch(configMaps, cluster.childRef('runs'), { data: { 'runs.json': '{"recent": 1}' } });
  await says('No run has been reported.');

  const rules = [{ apiGroups: ['plenum.dev'], resources: ['*'], verbs: ['get', 'list', 'watch'] }];
  await client.patch(roles, { namespace: cluster.namespace, name: 'member' }, { rules });
  await page.reload();
  await says('You may not list configmaps');
});
