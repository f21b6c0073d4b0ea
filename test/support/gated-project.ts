import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { dagSourcesOf } from '../../src/api/airflow/dags.ts';
import { soon } from './airflow.ts';
import type { LocalKubernetes } from './local-cluster.ts';
import type { SharedAirflow } from './shared-airflow.ts';

export const helper = (edition: string) => ({ 'lib/names.py': `EDITION = "${edition}"\n` });

/** A few DAGs, whose ids begin with `prefix`. The first runs every 20 s. */
export const project = (prefix: string): Record<string, string> => ({
  ...helper('first'),
  'steady.py': `from datetime import timedelta
from airflow.sdk import DAG, task
from lib.names import EDITION
with DAG("${prefix}_steady", schedule=timedelta(seconds=20), max_active_runs=1, is_paused_upon_creation=True):
    task(lambda: EDITION, task_id="tell")()
`,
  'manual.py': `from airflow.sdk import DAG, task
from lib.names import EDITION
with DAG("${prefix}_manual", is_paused_upon_creation=False):
    task(lambda: EDITION, task_id="tell")()
`,
  'team/a.py': `from airflow.sdk import DAG\ndag = DAG("${prefix}_a")\n`,
  'team/b.py': `from airflow.sdk import DAG\ndag = DAG("${prefix}_b")\n`,
  'verify.sh': 'exit 0\n',
});

export async function folderOf(files: Record<string, string | undefined>): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'plenum-project-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    if (text === undefined) continue;
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  return folder;
}

/** A DAG author's verbs on one source of the shared cluster. They return with any exit code. */
export function authorOf(
  kubernetes: LocalKubernetes,
  cluster: SharedAirflow,
  source: string,
  prefix: string,
) {
  const dags = (verb: string, ...args: string[]) =>
    kubernetes.plenum(['dags', verb, cluster.name, ...args, '--source', source, '-n', cluster.namespace]);
  const status = async () => dagSourcesOf(await cluster.get()).find(({ name }) => name === source)!.status!;
  let committed = Object.keys(project(prefix));
  const steady = `/dags/${prefix}_steady`;
  return {
    dags,
    status,
    /** Makes the source hold the project with that change. An undefined file is left out. */
    async deploy(change: Record<string, string | undefined>) {
      const files = Object.entries({ ...project(prefix), ...change }).filter(
        ([, text]) => text !== undefined,
      );
      if (source !== 'dags') return dags('push', await folderOf(Object.fromEntries(files)), '--delete');
      const remove = committed.filter((path) => !files.some(([kept]) => kept === path));
      await cluster.repository.commit(Object.fromEntries(files) as never, { remove });
      committed = files.map(([path]) => path);
      return dags('sync');
    },
    /** The edition of the code that a new run gets. */
    async runs() {
      const run = await cluster.trigger(`${prefix}_manual`, crypto.randomUUID());
      expect(await run.end()).toBe('success');
      return run.xcom('tell');
    },
    /** Waits for a scheduled run to succeed, with the schedule on only for that long. */
    async keepsSchedule() {
      const successes = async () =>
        (await cluster.api('GET', `${steady}/dagRuns?state=success`)).total_entries;
      const before = await successes();
      await cluster.api('PATCH', steady, { is_paused: false });
      await soon(async () => expect(await successes()).toBeGreaterThan(before));
      await cluster.api('PATCH', steady, { is_paused: true });
    },
  };
}

export const failsWith = (cause: RegExp) => ({ code: 1, stderr: expect.stringMatching(cause) });
