import { beforeAll, expect, test } from 'vitest';
import { authorOf, failsWith, folderOf, helper, project } from '../support/gated-project.ts';
import { localCluster } from '../support/local-cluster.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

let cluster: SharedAirflow;
let author: ReturnType<typeof authorOf>;

beforeAll(async () => {
  const kubernetes = await localCluster();
  cluster = await sharedAirflow(kubernetes, { dags: project('gated') });
  author = authorOf(kubernetes, cluster, 'dags', 'gated');
});

test('by default a commit that breaks a DAG is held, and the last good code runs', async () => {
  const { revision } = await author.status();
  expect(await author.deploy({ 'lib/names.py': 'OTHER = 1\n' })).toMatchObject(
    failsWith(/manual\.py[^]*cannot import name 'EDITION'/),
  );
  expect(await cluster.reaches('DAGsSynced', 'RevisionHeld')).toMatch(
    /manual\.py: ImportError: cannot import name/,
  );
  expect((await cluster.get()).status).toMatchObject({
    phase: 'Ready',
    dags: { revision, importErrors: [] },
  });
  await author.keepsSchedule();
});

test('the mended commit runs as soon as sync returns, and a rollback runs the old code', async () => {
  expect(await author.deploy(helper('second'))).toMatchObject({ code: 0 });
  expect(await author.runs()).toBe('second');
  expect((await author.dags('diff')).stdout).toContain('lib/names.py');
  expect(await author.dags('rollback')).toMatchObject({ code: 0 });
  expect(await author.runs()).toBe('first');
});

test('a folder is checked with Airflow’s variables, and changes nothing', async () => {
  await cluster.api('PATCH', '/variables', {
    actions: [
      { action: 'create', entities: [{ key: 'gated', value: 'before' }], action_on_existence: 'overwrite' },
    ],
  });
  const writer = `from airflow.sdk import DAG, Variable
import os
assert Variable.get("gated") == "before" and "AIRFLOW__CORE__FERNET_KEY" not in os.environ
Variable.set("gated", "after")
dag = DAG("gated_writer")
`;
  const { history } = await author.status();
  const folder = await folderOf({ ...project('gated'), 'writer.py': writer });
  const { stdout, stderr } = await author.dags('check', folder, '-o', 'json');
  expect(JSON.parse(stdout || '{}'), stderr).toMatchObject({ problemCount: 0, dagCount: 5 });
  expect((await cluster.api('GET', '/variables/gated')).value).toBe('before');
  expect((await author.status()).history).toEqual(history);
});
