// The shared cluster with more sources: a monorepo with an included folder and a submodule, a bucket, and a broken one.
import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { onGitServer } from '../../src/local/git-server.ts';
import { soon } from '../support/airflow.ts';
import { gitServer, type Repository } from '../support/git-server.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { pushReportingDag, reportingDag } from '../support/reporting-dag.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';
import { fullPool } from '../support/warm-pods.ts';

let kubernetes: LocalKubernetes;
let team: SharedAirflow;
let monorepo: Repository;

const reads = `(HERE.parent / "dbt/model.sql").read_text() + __import__("company.tables").tables.NAME`;

/** Commits in the bare repository, which has no working tree for `git submodule add`. */
function addSubmodule({ name }: Repository, path: string, url: string, commit: string) {
  const script = [
    'commit refs/heads/main',
    'committer Test <test@example.com> 0 +0000',
    'data 0',
    'from refs/heads/main^0',
    `M 160000 ${commit} ${path}`,
    'M 100644 inline .gitmodules',
    `data <<END\n[submodule "${path}"]\npath = ${path}\nurl = ${url}\nEND\n`,
  ];
  const command = ['git', `--git-dir=private/${name}.git`, 'fast-import', '--quiet'];
  return onGitServer(kubernetes, command, script.join('\n'));
}

beforeAll(async () => {
  kubernetes = await localCluster();
  const git = gitServer(kubernetes);
  let library: Repository;
  [monorepo, library] = await Promise.all([
    git.createRepository('monorepo'),
    git.createRepository('library'),
  ]);
  const [pinned] = await Promise.all([
    library.commit({ 'tables.py': 'NAME = "orders"\n' }),
    monorepo.commit({
      'dags/models.py': reportingDag('models', reads),
      'dbt/model.sql': 'SELECT 1 FROM ',
      'dbt/not_searched.py': reportingDag('not_searched'),
    }),
  ]);
  await addSubmodule(monorepo, 'dags/company', `../${library.name}.git`, pinned);

  const extraDags = [
    { name: 'team-b', interval: '1h', git: { repo: monorepo.publicUrl, subPath: 'dags', include: ['dbt'] } },
    { name: 'lake', source: 's3', s3: { type: 'stackland-storage' } },
    { name: 'broken', source: 'configMap', configMap: { name: 'no-such-dags' } },
  ];
  team = await sharedAirflow(kubernetes, { dags: { 'main.py': reportingDag('main') }, spec: { extraDags } });
});

test('the broken source is named, and the others are parsed, each in its own bundle', async () => {
  expect(await team.reaches('DAGsSynced', 'ConfigMapNotFound')).toMatch(/^Source broken: .*"no-such-dags"/);
  await soon(async () =>
    expect((await team.get()).status).toMatchObject({
      phase: 'Ready',
      extraDags: [
        { name: 'broken', problem: { reason: 'ConfigMapNotFound' } },
        { name: 'lake', count: 0 },
        { name: 'team-b', revision: await monorepo.commitId(), count: 1, importErrors: [] },
      ],
    }),
  );
  await soon(async () => {
    const { dags } = await team.api('GET', '/dags');
    expect(dags.map((dag) => `${dag.bundle_name}/${dag.relative_fileloc}`)).toEqual([
      'dags/main.py',
      'team-b/models.py',
    ]);
  });
  expect(await team.plenum('logs', 'shared', 'dag-processor')).not.toContain('bundle broken:');
});

test('a change to the included folder reaches the DAG processor, the warm pods and a task', async () => {
  const revision = await monorepo.commit({ 'dbt/model.sql': 'SELECT 2 FROM ' });
  expect(await team.plenum('dags', 'sync', 'shared', '--source', 'team-b')).toContain(revision.slice(0, 12));
  await soon(async () =>
    expect((await team.api('GET', '/dags/models')).description).toBe('SELECT 2 FROM orders'),
  );

  const pool = await fullPool(team);
  const held = ['sh', '-c', 'cat /tmp/airflow/dag_bundles/team-b/versions/*/dbt/model.sql'];
  const exec = ['-n', team.namespace, 'exec', pool[0]!, '-c', 'base', '--', ...held];
  await soon(async () => expect((await output(kubernetes.kubectl(exec))).trim()).toBe('SELECT 2 FROM'));

  const run = await team.trigger('models', randomUUID());
  expect(await run.end()).toBe('success');
  expect(await run.xcom('report')).toEqual({ value: 'SELECT 2 FROM orders', pod: expect.toBeOneOf(pool) });
});

test('a DAG that is pushed to the bucket runs', async () => {
  await pushReportingDag(team, 'lake', 'from_bucket');
  const run = await team.trigger('from_bucket', randomUUID());
  expect(await run.end()).toBe('success');
  expect(await run.xcom('report')).toMatchObject({ value: 'from_bucket' });
});
