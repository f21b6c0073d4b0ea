// A DAG source's revisions in the console. No operator runs: the tests write the status themselves.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildConsole } from '../../console/build.js';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { revisionRequest } from '../../src/api/airflow/gate.ts';
import { annotations } from '../../src/api/labels.ts';
import { timestamp } from '../../src/kube/clock.ts';
import { connectAsMember, markup, serveWith, visit } from '../support/console.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { eventually } from '../support/eventually.ts';
import { git } from './airflow-fixture.ts';

let plane;

beforeAll(async () => {
  [plane] = await Promise.all([startControlPlane(), buildConsole()]);
});

afterAll(() => plane?.stop());

const at = timestamp(Date.now());
const commit = (number) => String(number).repeat(40);
const short = (number) => commit(number).slice(0, 12);
const entry = (number, verdict, more = {}) => ({
  number,
  revision: commit(number),
  arrivedAt: at,
  verdict,
  ...more,
});
const wasLive = (number) => entry(number, 'Passed', { liveAt: at, dagCount: 12 });
const live = (number) => ({ ...wasLive(number), live: true });

const problems = [
  { file: 'sales/daily.py', message: `SyntaxError: ${markup}` },
  { message: '1 failed, `2` passed' },
];
const held = {
  revision: commit(3),
  candidate: { revision: commit(4), verdict: 'Held', problems, problemCount: 5 },
  history: [entry(4, 'Held'), live(3), entry(2, 'Superseded'), wasLive(1)],
};

/** The page of a cluster with this status, for someone who may also use these verbs. */
async function openCluster(status, { spec = {}, verbs = ['patch'] } = {}) {
  const ref = { namespace: await plane.createNamespace('console'), name: 'demo' };
  await plane.client.create(airflowClusters, { metadata: ref, spec: { dags: { git }, ...spec } });
  const report = (status) => plane.client.patch(airflowClusters, ref, { status }, 'status');
  await report({ observedGeneration: 1, phase: 'Ready', ...status });

  const url = await serveWith(await connectAsMember(plane, ref.namespace, ...verbs), ref.namespace);
  const tab = await visit(url);
  await tab.follow('demo');
  const annotation = async (name: string = annotations.revisionRequest) =>
    (await plane.client.get(airflowClusters, ref)).metadata.annotations?.[name];
  return {
    ...tab,
    report,
    annotation,
    asked: async () => revisionRequest.parse(JSON.parse(await annotation())),
    patch: (spec) => plane.client.patch(airflowClusters, ref, { spec }),
    gone: (text) => tab.page.getByText(text).waitFor({ state: 'detached' }),
    offers: () =>
      tab
        .region('DAGs')
        .locator('td button[aria-disabled=false]')
        .evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel)),
    /** Asks as the page would, were its buttons not disabled. */
    post: async (change = {}) => {
      const { origin, hash } = new URL(url);
      const response = await fetch(`${origin}/api/v1/namespaces/${ref.namespace}/clusters/demo/revision`, {
        method: 'POST',
        headers: {
          authorization: `Bearer ${hash.replace('#secret=', '')}`,
          'content-type': 'application/json',
        },
        body: JSON.stringify({ action: 'promote', source: 'dags', newest: 4, ...change }),
      });
      return { status: response.status, ...(await response.json()) };
    },
  };
}

test('a revision is checked, held with its errors as text, and promoted', async () => {
  const candidate = { revision: commit(4), verdict: 'Checking' };
  const { page, sees, gone, press, offers, report, annotation, asked } = await openCluster({
    dags: { ...held, candidate, history: held.history.with(0, entry(4, 'Checking')) },
  });
  await sees(`Checking ${short(4)}`, 'DAGs');
  await report({ dags: { candidate: { verdict: 'Passed' } } });
  await sees('once its packages have rolled out', 'DAGs');

  await report({ dags: held });
  for (const text of [
    `${short(4)} is held`,
    'sales/daily.py',
    markup,
    problems[1].message,
    '3 more problems',
  ])
    await sees(text, 'DAGs');
  expect(await page.locator('main img').count()).toBe(0);
  expect(await offers()).toEqual([`Promote ${short(4)}`, `Roll back to ${short(1)}`]);

  await press(`Promote ${short(4)}`);
  await sees('although its check failed');
  await press('Keep it');
  expect(await annotation()).toBeUndefined();
  await press(`Promote ${short(4)}`);
  await press('Promote the revision');
  await sees('Asked for a promotion', 'DAGs');
  const { id, ...request } = await asked();
  expect(request).toEqual({ action: 'promote', source: 'dags', revision: commit(4), entry: 4, newest: 4 });

  const history = [{ ...live(4), verdict: 'Promoted' }, wasLive(3)];
  await report({
    dags: { revision: commit(4), parsed: false, candidate: null, history, revisionRequest: { id } },
  });
  await gone('Asked for a promotion');
  await sees('Being parsed', 'DAGs');
  await page.getByRole('row', { name: /Promoted.*12 DAGs.*Live/ }).waitFor();
  expect(await offers()).toEqual([`Roll back to ${short(3)}`]);
});

test('a rollback names the history that was seen, shows its refusal, and is asked for again', async () => {
  const extra = (status) => ({ extraDags: [{ name: 'team', ...status }] });
  const { page, sees, gone, press, offers, report, asked } = await openCluster(
    extra({ revision: commit(2), history: [live(2), wasLive(1)] }),
    { spec: { extraDags: [{ name: 'team', git }] } },
  );
  await press(`Roll back to ${short(1)}`);
  const moved = { revision: commit(3), history: [live(3), wasLive(2), wasLive(1)] };
  await report(extra(moved));
  await sees(short(3), 'DAGs');
  await press('Roll back the DAGs');
  await sees('Asked for a rollback');
  const first = await asked();
  expect(first).toMatchObject({
    action: 'rollback',
    source: 'team',
    revision: commit(1),
    entry: 1,
    newest: 2,
  });
  await report(extra({ ...moved, revisionRequest: { id: first.id, refusal: markup } }));
  await page.getByRole('group', { name: 'Source team' }).getByRole('alert').getByText(markup).waitFor();

  await press(`Roll back to ${short(1)}`);
  await press('Roll back the DAGs');
  await gone('was refused');
  const second = await asked();
  expect(second.newest).toBe(3);
  expect(second.id).not.toBe(first.id);
  const history = [wasLive(3), wasLive(2), live(1)];
  await report(
    extra({ revision: commit(1), rolledBackFrom: commit(3), history, revisionRequest: { id: second.id } }),
  );
  await sees(`Rolled back from ${short(3)}`, 'DAGs');
  expect(await offers()).toEqual([`Promote ${short(3)}`, `Roll back to ${short(2)}`]);
  await press(`Promote ${short(3)}`);
  await sees('This ends the rollback');
});

test('a sync that ends in a hold has ended', async () => {
  const conditions = [
    {
      type: 'DAGStorageReady',
      status: 'True',
      reason: 'DagServerReady',
      message: '',
      lastTransitionTime: at,
    },
  ];
  const { page, sees, press, report, annotation } = await openCluster({
    dags: { revision: commit(3) },
    conditions,
  });
  const button = page.getByRole('button', { name: 'Sync DAGs' });
  await press('Sync DAGs');
  await sees('Asked for a sync');
  await button.and(page.locator('[aria-busy=true]')).waitFor();
  await report({ dags: { ...held, syncRequest: await annotation(annotations.syncRequest) } });
  await sees(`${short(4)} is held`, 'DAGs');
  expect(await button.getAttribute('aria-busy')).toBe('false');
});

test('a long history is folded, but never its live revision', async () => {
  const history = [
    entry(8, 'Checking'),
    ...[7, 6, 5, 4, 3].map(wasLive),
    live(2),
    { ...wasLive(2), number: 1 },
  ];
  const { region, sees, press, follow, offers } = await openCluster({
    dags: { revision: commit(2), rolledBackFrom: commit(8), history },
  });
  const rows = region('DAGs').locator('tbody tr');
  await rows.getByText('Live').waitFor();
  expect(await rows.count()).toBe(6);
  expect(await rows.first().textContent()).toContain('Unchecked');
  await press('Show all 8 revisions');
  await sees('Show fewer');
  expect(await rows.count()).toBe(8);
  expect(await offers()).not.toContain(`Roll back to ${short(2)}`);
  await follow('Clusters');
  await sees(/^Rolled back$/);
});

test('a status from an earlier release, which names no problems, still shows each false condition', async () => {
  const conditions = [
    { type: 'Ready', status: 'True', reason: 'Ready', message: '', lastTransitionTime: at },
    {
      type: 'DAGsSynced',
      status: 'False',
      reason: 'RevisionHeld',
      message: 'It is held.',
      lastTransitionTime: at,
    },
  ];
  const { page, sees } = await openCluster({ dags: held, conditions });
  await sees('It is held.', 'Conditions');
  expect(await page.locator('.page-header .badge').textContent()).toBe('Ready');
});

test('a viewer’s buttons are disabled, with the right that is missing', async () => {
  const { sees, offers, post } = await openCluster({ dags: held }, { verbs: [] });
  await sees('You need the right to patch airflowclusters', 'DAGs');
  expect(await offers()).toEqual([]);
  expect(await post()).toMatchObject({ status: 403, message: expect.stringContaining('may not change') });
});

test('a request that nothing would answer is neither offered nor stored', async () => {
  const { sees, offers, patch, post, annotation } = await openCluster({ dags: held });
  expect(await post({ source: 'other' })).toMatchObject({ status: 404 });
  expect(await post({ action: 'delete' })).toMatchObject({ status: 422 });

  await patch({ pause: true });
  await sees('Resume it first', 'DAGs');
  expect(await offers()).toEqual([]);
  expect(await post()).toMatchObject({ status: 409, reason: 'Paused' });

  await patch({ pause: false, reconciliationPaused: true });
  await sees('reconciliation of demo is paused', 'DAGs');
  expect(await offers()).toEqual([]);
  expect(await post()).toMatchObject({ status: 409, reason: 'ReconciliationPaused' });
  expect(await annotation()).toBeUndefined();

  await patch({ reconciliationPaused: false });
  await eventually(async () => expect(await offers()).toHaveLength(2));
});
