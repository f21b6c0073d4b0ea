// One cluster goes from the oldest Airflow to the default, with a task in flight.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { deleteAirflowClusters } from '../../scripts/test/cluster.ts';
import { namespaces } from '../../src/kube/resources.ts';
import { defaultAirflow, oldestAirflow } from '../../src/local/images/catalog.ts';
import { addImage } from '../../src/local/index.ts';
import { edition, newAirflow, probeDags, soon } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { fullPool } from '../support/warm-pods.ts';

let kubernetes: LocalKubernetes;
let team: Awaited<ReturnType<typeof newAirflow>>;
const { version } = defaultAirflow;

const queued = `
from airflow.sdk import dag
from plenum_airflow.operators import TaskOperator

@dag(is_paused_upon_creation=False)
def queued():
    TaskOperator(task_id="echo", container={"image": "plenum.local/toolbox", "command": ["echo", "from the queue"]})

queued()
`;

beforeAll(async () => {
  kubernetes = await localCluster();
  const dags = { ...probeDags, ...edition('old'), 'queued.py': queued };
  await addImage(oldestAirflow);
  const spec = { version: oldestAirflow.version, variables: { region: 'eu' } };
  team = await newAirflow(kubernetes, 'upgrade', { dags, spec });
});
afterAll(async () => {
  await deleteAirflowClusters(kubernetes, team.namespace);
  await kubernetes.client.delete(namespaces, { name: team.namespace });
});

test('a DAG that would not import on the new version stops the upgrade before anything is drained', async () => {
  const dag = (id: string, top: string) =>
    `from airflow.sdk import DAG, Variable\n${top}\ndag = DAG("${id}")\n`;
  await team.repository.commit({
    'old_style.py': dag('old_style', 'import airflow; assert airflow.__version__ < "3.3", "too new"'),
    'with_variable.py': dag('with_variable', 'assert Variable.get("region") == "eu"'),
    'broken_anyway.py': dag('broken_anyway', 'import missing'),
  });
  expect(await team.reaches('DAGsSynced', 'RevisionHeld')).toContain('broken_anyway.py');
  await team.plenum('dags', 'promote', 'team');
  await soon(() => Promise.all(['old_style', 'with_variable'].map((id) => team.api('GET', `/dags/${id}`))));
  const schedulers = await team.pods('scheduler');

  await team.edit({ version });
  const message = await team.reaches('MigrationReady', 'JobFailed');
  expect(message).toMatch(/not on Airflow 3\.3\.2: old_style\.py \(AssertionError: too new\)\./);
  expect(message).not.toMatch(/with_variable|broken_anyway/);
  expect((await team.pods('scheduler')).map(({ metadata }) => metadata.uid)).toEqual([
    schedulers[0]!.metadata.uid,
  ]);
  expect((await team.get()).status!.upgrade).toBeUndefined();

  // The gate goes on with the version that serves.
  await team.repository.commit({}, { remove: ['old_style.py'] });
  await soon(async () => expect((await team.api('GET', '/dags/old_style')).is_stale).toBe(true));
  await team.edit({ version: '3.1.8' });
  await team.kubectl('delete', 'jobs', '--selector=app.kubernetes.io/component=migration');
});

test('a migration that fails half-way keeps its backup, and restore goes back to the old version', async () => {
  const run = await team.trigger('single', 'survives');
  expect(await run.end()).toBe('success');
  await team.sql('CREATE VIEW report AS SELECT * FROM task_instance');
  await team.edit({ version, database: { backup: { schedule: '* * * * *', keep: 1 } } });
  const { backup } = await soon(async () => {
    const { upgrade } = (await team.get()).status!;
    expect(upgrade).toMatchObject({ failed: true });
    return upgrade!;
  });
  await soon(async () =>
    expect(await team.kubectl('get', 'cronjob/team-backup', '-o', 'jsonpath={.spec.suspend}')).toBe('true'),
  );
  const [newest] = JSON.parse(await team.plenum('backups', 'team', '-o', 'json')).items;
  expect(newest).toMatchObject({ name: backup, cause: 'upgrade', airflowVersion: '3.1.8' });

  await team.plenum('restore', 'team');
  await team.sql('DROP VIEW report');
  await team.edit({ database: { backup: null } });
  await team.plenum('resume', 'team');
  expect((await team.api('GET', '/version')).version).toBe('3.1.8');
  expect(await run.end()).toBe('success');
});

test('a running task ends, a backup is taken, and the run goes on under the new version with its own code', async () => {
  await team.api('POST', '/connections', {
    connection_id: 'kept',
    conn_type: 'generic',
    extra: '{"a": "b"}',
  });
  const before = await team.trigger('single', 'before');
  expect(await before.end()).toBe('success');
  const across = await team.trigger('gated', 'across');
  await soon(async () => expect((await across.task('wait')).state).toBe('running'));

  await team.edit({ version });
  await team.reaches('Ready', 'Draining');
  expect((await team.get()).status!.drain!.tasks).toEqual([expect.stringContaining('gated')]);
  expect(await (await team.trigger('single', 'meanwhile')).end()).toBe('success');
  await team.repository.commit(edition('new'));
  await across.open();
  await team.reaches('Ready', 'Ready');

  const { status } = await team.get();
  expect(status!.version).toBe(version);
  expect(status!.backups!.newest!.filter(({ cause }) => cause === 'upgrade')).toMatchObject([
    { airflowVersion: '3.1.8' },
    { airflowVersion: '3.1.8' },
  ]);
  expect((await team.api('GET', '/version')).version).toBe(version);
  expect(await across.end()).toBe('success');
  expect([(await across.task('wait')).try_number, (await across.xcom('after')).edition]).toEqual([1, 'old']);
  expect(await before.log('look')).toContain('looking at edition old');
  expect(JSON.parse((await team.api('GET', '/connections/kept')).extra)).toEqual({ a: 'b' });
});

test('warm pods, the bundle, deferral, TaskOperator and declared variables work there', async () => {
  await team.parses('new');
  const pool = await fullPool(team);
  const run = await team.trigger('single', 'after');
  expect(await run.end()).toBe('success');
  expect(await run.xcom('look')).toMatchObject({ edition: 'new', pod: expect.toBeOneOf(pool) });
  await soon(async () => expect(await run.log('look')).toContain('looking at edition new'));
  expect(await run.log('look')).not.toMatch(/deprecated/i);

  const others = await Promise.all(['deferred', 'queued'].map((dag) => team.trigger(dag, 'after')));
  expect(await Promise.all(others.map((each) => each.end()))).toEqual(['success', 'success']);
  await team.edit({ variables: { region: 'us' } });
  await soon(async () => expect((await team.api('GET', '/variables/region')).value).toBe('us'));
});

test('so do history cleanup and Celery', async () => {
  await team.edit({ executor: { celery: {} } });
  await team.reaches('Ready', 'Ready');
  const run = await team.trigger('single', 'celery');
  expect(await run.end()).toBe('success');
  expect((await run.xcom('look')).pod).toMatch(/^team-worker-/);

  await team.kubectl('create', 'job', 'now', '--from=cronjob/team-cleanup');
  await team.kubectl('wait', 'job/now', '--for=condition=Complete', '--timeout=5m');
});

test('a downgrade is refused, and no pod stops', async () => {
  const uids = async () => (await team.pods('scheduler')).map(({ metadata }) => metadata.uid);
  const before = await uids();
  await team.edit({ version: '3.1.8' });
  await team.reaches('Ready', 'DowngradeRefused');
  expect(await uids()).toEqual(before);
  expect((await team.api('GET', '/version')).version).toBe(version);
});
