// A cluster whose manifest has only `dags`, through the mistakes and losses that its defaults are for.
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { deleteAirflowClusters } from '../../scripts/test/cluster.ts';
import { cronJobs, jobs, namespaces, secrets } from '../../src/kube/resources.ts';
import { packagePath } from '../../src/package-root.ts';
import { airflow, putSecret, soon, type Airflow } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';

let kubernetes: LocalKubernetes;
let team: Airflow;
let failed: Awaited<ReturnType<Airflow['trigger']>>;

const payrollRuns =
  "SELECT string_agg(state || ' ' || end_date, ',' ORDER BY id) FROM dag_run WHERE dag_id = 'payroll'";
const backups = async () => JSON.parse(await team.plenum('backups', 'team', '-o', 'json')).items;

beforeAll(async () => {
  kubernetes = await localCluster();
  team = airflow(kubernetes, await kubernetes.createNamespace('recovery'), 'team');
  await putSecret(kubernetes, team.namespace, 'warehouse', { value: 'ours' });
  const folder = mkdtempSync(join(tmpdir(), 'plenum-dags-'));
  copyFileSync(packagePath('test/support/recovery_dags.py'), join(folder, 'dags.py'));
  await team.plenum('create', 'team', '--dags', folder);
  rmSync(folder, { recursive: true });
});
afterAll(async () => {
  await deleteAirflowClusters(kubernetes, team.namespace);
  await kubernetes.client.delete(namespaces, { name: team.namespace });
});

test('a failed task’s log can be read after its pod is gone', async () => {
  failed = await team.trigger('raises', 'first');
  expect(await failed.end()).toBe('failed');
  await soon(async () => expect(await team.pods('task')).toEqual([]));
  expect(await failed.log('work')).toContain('the ledger does not add up');
});

test('a DAG is refused the cluster’s keys in its task’s log, and gets the team’s own Secret', async () => {
  const run = await team.trigger('greedy', 'first');
  expect(await run.end()).toBe('failed');
  const refusals = {
    override: /may not ask for: Secret team-fernet-key.*trustDagAuthors/,
    pod_operator: /may not ask for: Secret team-admin.*trustDagAuthors/,
    task_operator: /may not ask for: Secret team-database.*trustDagAuthors/,
    delete_database: /may change or delete only the pods/,
    delete_log: /AccessDenied/,
  };
  for (const [task, refusal] of Object.entries(refusals)) {
    expect.soft((await run.task(task)).state, task).toBe('failed');
    expect.soft(await run.log(task), task).toMatch(refusal);
  }
  expect(await run.xcom('own_secret')).toBe('ours');
});

test('run unpauses a DAG that has a schedule only if asked, and says how many runs that starts', async () => {
  await expect(team.plenum('run', 'team', 'payroll')).rejects.toThrow(/2 scheduled runs[^]*--unpause/);
  expect((await team.api('GET', '/dags/payroll')).is_paused).toBe(true);
  await team.plenum('run', 'team', 'payroll', '--unpause', '--wait');
  await soon(async () => expect((await team.sql(payrollRuns)).match(/success/g)).toHaveLength(3));
});

test('a delete takes a last backup, and restore alone brings all of the cluster back', async () => {
  await team.api('POST', '/connections', {
    connection_id: 'kept',
    conn_type: 'generic',
    extra: '{"a": "b"}',
  });
  const [runs, { spec }] = await Promise.all([team.sql(payrollRuns), team.get()]);
  await team.kubectl('delete', 'afc', 'team', '--cascade=foreground');

  await soon(async () => {
    const left = await kubernetes.client.list(secrets, { namespace: team.namespace });
    expect(left.map(({ metadata }) => metadata.name)).toEqual([
      'team-backups-bucket',
      'team-logs-bucket',
      'warehouse',
    ]);
    expect(await team.kubectl('get', 'all,pvc', '-o', 'name')).toBe('');
  });
  expect((await backups())[0]).toMatchObject({ cause: 'deletion', deleted: true });

  await team.plenum('restore', 'team');
  team = airflow(kubernetes, team.namespace, 'team');
  expect((await team.get()).spec).toMatchObject(spec);
  expect(await team.sql(payrollRuns)).toBe(runs);
  expect(JSON.parse((await team.api('GET', '/connections/kept')).extra)).toEqual({ a: 'b' });
  const log = await team.api('GET', `${failed.path}/taskInstances/work/logs/1`);
  expect(JSON.stringify(log)).toContain('the ledger does not add up');
});

test('a lost volume stops Airflow until a person restores, and no finished run runs again', async () => {
  const runs = await team.sql(payrollRuns);
  await team.plenum('backup', 'team');
  await expect(team.plenum('restore', 'team')).rejects.toThrow('never overwritten');

  await team.kubectl('delete', 'pvc/team-database', 'pod/team-database-0');
  expect(await team.reaches('Ready', 'DatabaseLost')).toContain('plenum restore team');
  expect((await team.get()).status!.phase).toBe('Failed');
  await soon(async () => expect(await team.pods('scheduler')).toEqual([]));

  expect(await team.plenum('restore', 'team')).toContain('It is paused');
  await team.plenum('resume', 'team');
  expect(await (await team.trigger('raises', 'second')).end()).toBe('failed');
  expect(await team.sql(payrollRuns)).toBe(runs);
});

test('a log expires with its run, and not before', async () => {
  const logs = async () => {
    const script = `
from airflow.providers.amazon.aws.hooks.s3 import S3Hook
print(*S3Hook("plenum_logs").list_keys("${await team.secret('logs-bucket', 'bucket')}"))`;
    return team.kubectl('exec', 'deploy/team-api-server', '--', 'python', '-c', script);
  };
  expect(await logs()).toContain('dag_id=raises/run_id=first/');

  // No log can be made older, so this cleanup keeps no day of history. Airflow spares a DAG's last scheduled run.
  const { spec } = (
    await kubernetes.client.get(cronJobs, { namespace: team.namespace, name: 'team-cleanup' })
  ).spec.jobTemplate;
  spec.template.spec.containers[0].env.find(({ name }) => name === 'PLENUM_RETENTION_DAYS').value = '0';
  await kubernetes.client.create(jobs, { metadata: { namespace: team.namespace, name: 'now' }, spec });
  await team.kubectl('wait', 'job/now', '--for=condition=Complete', '--timeout=5m');
  await team.kubectl('delete', 'job/now');
  const runs = await team.sql(`SELECT 'dag_id=' || dag_id || '/run_id=' || run_id FROM dag_run`);
  expect(runs).toMatch(/^dag_id=payroll\S+$/);
  expect((await logs()).match(/dag_id=\S+(?=\/task_id)/g)).toEqual([runs]);
});
