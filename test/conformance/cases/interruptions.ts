import { pods } from '../../../src/kube/resources.ts';
import type { Stage } from '../stage.ts';
import type { Case } from './case.ts';

function marked(state: string): Case {
  return {
    name: `marked_${state}`,
    about: `Marking a running task as ${state}`,
    async play(stage) {
      const run = await stage.trigger();
      await stage.started();
      await stage.api('PATCH', run.taskPath('wait'), { new_state: state, include_downstream: false });
      await run.end();
      return run.observe;
    },
  };
}

/** A task that dies without a word. The user should find the cause, and get each callback and mail. */
function death(task: string, cause: RegExp, act?: (stage: Stage) => Promise<unknown>): Case['play'] {
  return async (stage) => {
    const run = await stage.trigger();
    await act?.(stage);
    await run.end();
    return async () => ({
      ...(await run.observe()),
      mails: (await stage.subjects(`${stage.name}+mail`)).length,
      cause: await run.mentions(task, cause),
    });
  };
}

export const interruptions: Case[] = [
  {
    name: 'vanished',
    about: 'A pod that vanishes',
    harmsWorker: true,
    play: death('freeze', /was deleted|no heartbeat|without heartbeat/i, async (stage) => {
      const pod = await stage.started();
      await stage.kubernetes.kubectl([
        '-n',
        stage.namespace,
        'delete',
        'pod',
        pod,
        '--force',
        '--grace-period=0',
      ]);
    }),
  },
  {
    name: 'evicted',
    about: 'An eviction. A Celery worker finishes its task first',
    harmsWorker: true,
    async play(stage) {
      const run = await stage.trigger();
      const name = await stage.started();
      await stage.evict(name);
      if (stage.executor === 'celery') await stage.openGate();
      await run.end();
      await stage.until(
        async () => !(await stage.kubernetes.client.get(pods, { namespace: stage.namespace, name })),
      );
      return run.observe;
    },
  },
  {
    name: 'out_of_memory',
    about: 'A task that passes its memory limit',
    harmsWorker: true,
    play: death('grow', /memory limit of (600Mi|1500Mi)/),
  },
  {
    name: 'killed_with_supervisor',
    about: 'A task that is killed along with its supervisor',
    harmsWorker: true,
    play: death('die', /SIGKILL/),
  },
  {
    name: 'never_starts',
    about: 'A task whose pod can’t start',
    only: { executor: 'kubernetes' },
    play: death('work', /InvalidImageName/),
  },
  { name: 'segfault', about: 'A task that crashes, on both tries', play: death('crash', /SIGSEGV/) },
  { name: 'sigterm', about: 'SIGTERM, to an operator that then returns' },
  {
    name: 'cleared',
    about: 'Clearing a running task',
    async play(stage) {
      const run = await stage.trigger();
      await stage.started();
      await stage.api('POST', `${run.path}/clear`, { dry_run: false });
      await stage.started(2);
      await stage.openGate();
      await run.end();
      return run.observe;
    },
  },
  marked('failed'),
  marked('success'),
  {
    name: 'commit_in_mid_run',
    about: 'A commit while a run is under way',
    alone: true,
    async play(stage) {
      const run = await stage.trigger();
      await stage.started();
      const marker = 'from airflow.sdk import DAG\nmarker = DAG("second_edition")\n';
      await stage.commit({ files: { 'dags/edition.py': 'EDITION = "second"\n', 'dags/marker.py': marker } });
      await stage.until(() => stage.api('GET', '/dags/second_edition'));
      await stage.openGate();
      await run.end();
      return run.observe;
    },
  },
];
