import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { configMaps, pods } from '../../src/kube/resources.ts';
import { soon } from '../support/airflow.ts';
import { authorOf, failsWith, helper, project } from '../support/gated-project.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

let kubernetes: LocalKubernetes;
let cluster: SharedAirflow;

const gate = { tests: 'sh verify.sh', maxRemovedDags: 1 };
const extraDags = [
  { name: 'lake', source: 's3', s3: { type: 'stackland-storage' }, gate },
  { name: 'notes', source: 'configMap', configMap: { name: 'notes' }, gate },
];
const respecify = (own: object, rest = {}) =>
  cluster.respecify({ dags: { git: { repo: cluster.repository.publicUrl }, gate: own }, extraDags, ...rest });

beforeAll(async () => {
  kubernetes = await localCluster();
  cluster = await sharedAirflow(kubernetes, { dags: project('dags'), spec: { extraDags }, wait: false });
  await kubernetes.client.apply(configMaps, {
    metadata: { namespace: cluster.namespace, name: 'notes' },
    data: {},
  });
  // The repository may be taken for a change of the last file's, and remove all of its DAGs.
  await cluster.reaches('Ready', 'Ready');
  await cluster.plenum('dags', 'sync', 'shared', '--source', 'dags');
  await respecify(gate);
  await cluster.reaches('Ready', 'Ready');
});
afterAll(() => cluster?.respecify({}));

describe.for(['dags', 'lake', 'notes'])('the source %s', (source) => {
  let author: ReturnType<typeof authorOf>;

  test('takes a good revision', async () => {
    author = authorOf(kubernetes, cluster, source, source);
    expect(await author.deploy(helper('good'))).toMatchObject({ code: 0 });
    expect(await author.status()).toMatchObject({ count: 4, parsed: true });
  });

  test.for([
    [
      'a syntax error',
      { 'team/a.py': 'from airflow.sdk import DAG\ndag = DAG(\n' },
      /team\/a\.py[^]*SyntaxError/,
    ],
    ['a helper that loses a name', { 'lib/names.py': 'OTHER = 1\n' }, /cannot import name 'EDITION'/],
    ['a failing test', { 'verify.sh': 'echo sums differ; exit 1\n' }, /exited with code 1[^]*sums differ/],
    ['a deleted folder', { 'team/a.py': undefined, 'team/b.py': undefined }, /removes 2 of the live DAGs/],
  ] as const)('holds %s', async ([, change, cause]) => {
    const { revision } = await author.status();
    expect(await author.deploy(change)).toMatchObject(failsWith(cause));
    expect(await author.status()).toMatchObject({ revision, count: 4, candidate: { verdict: 'Held' } });
    expect((await cluster.get()).status?.phase).toBe('Ready');
    await author.keepsSchedule();
  });

  test('takes the mended revision though the DAG server restarts in mid-check', async () => {
    const deployed = author.deploy({
      ...helper('mended'),
      'verify.sh': 'touch /tmp/begun; until [ -e /tmp/go ]; do sleep 0.2; done\n',
    });
    const pod = await soon(async () => {
      const { name } = (await cluster.pods('gate')).find(
        ({ metadata }) => metadata.annotations?.['plenum.dev/check'] && !metadata.deletionTimestamp,
      )!.metadata;
      await cluster.kubectl('exec', name, '--', 'test', '-e', '/tmp/begun');
      return name;
    });
    const { metadata } = (await cluster.pods('dag-server'))[0]!;
    await kubernetes.client.delete(pods, metadata);
    await soon(async () => expect(await kubernetes.client.get(pods, metadata)).toBeUndefined());
    await cluster.kubectl('exec', pod, '--', 'touch', '/tmp/go');
    expect(await deployed).toMatchObject({ code: 0 });
    expect(await author.runs()).toBe('mended');
  });

  test('rolls back until the source changes', async () => {
    expect(await author.dags('rollback')).toMatchObject({ code: 0 });
    expect(await author.dags('sync')).toMatchObject({ code: 1 });
    expect(await author.runs()).toBe('good');
    expect(await author.deploy(helper('next'))).toMatchObject({ code: 0 });
    expect(await author.runs()).toBe('next');
  });
});

describe('a revision', () => {
  const deploy = (code: string) =>
    authorOf(kubernetes, cluster, 'dags', 'dags').deploy({
      'team/a.py': `from airflow.sdk import DAG, Variable\n${code}\ndag = DAG("dags_a")\n`,
    });

  test('that lacks a variable goes live once the spec has it', async () => {
    expect(await deploy('Variable.get("late")')).toMatchObject(failsWith(/late/));
    await respecify(gate, { variables: { late: 'here' } });
    await cluster.reaches('DAGsSynced', 'Synced');
  });

  test('that takes all memory is held', async () => {
    expect(await deploy('held = [b"x" * 50_000_000 + bytes([i]) for i in range(200)]')).toMatchObject(
      failsWith(/memory/),
    );
  });

  test('that hangs is held', async () => {
    await respecify({ timeout: '5s' });
    await cluster.reaches('Ready', 'Ready');
    expect(await deploy('import time; time.sleep(600)')).toMatchObject(
      failsWith(/longer than gate\.timeout/),
    );
  });
});
