import { output } from '../../support/kubernetes.ts';
import type { Stage } from '../stage.ts';
import type { Case } from './case.ts';

async function fiveRuns(stage: Stage, between: (number: number) => Promise<unknown>) {
  for (const number of [1, 2, 3, 4, 5]) {
    await (await stage.trigger({ label: String(number) })).end();
    await between(number);
  }
  return async () => ({ callbacks: (await stage.subjects(stage.name)).toSorted() });
}

const processors = '--selector=app.kubernetes.io/component=dag-processor';

type Kubectl = (...args: string[]) => Promise<string>;

/** Ends five runs at once, and deletes the DAG processor's pod after the first of their callbacks. */
async function fiveAndNewProcessor(stage: Stage, beforehand: (kubectl: Kubectl) => Promise<unknown>) {
  const kubectl: Kubectl = (...args) => output(stage.kubernetes.kubectl(['-n', stage.namespace, ...args]));
  await stage.unpause();
  await Promise.all(['1', '2', '3', '4', '5'].map((label) => stage.trigger({ label })));
  const observe = async () => ({ callbacks: (await stage.subjects(stage.name)).toSorted() });
  await stage.until(async () => (await observe()).callbacks.length > 0);
  await beforehand(kubectl);
  await kubectl('delete', 'pods', processors);
  await kubectl('wait', 'pods', processors, '--for=condition=Ready', '--timeout=10m');
  return observe;
}

export const flow: Case[] = [
  { name: 'retries', about: 'Retries, and each kind of task callback' },
  { name: 'task_timeout', about: '`execution_timeout`' },
  { name: 'trigger_rules', about: 'Trigger rules, and skipping' },
  { name: 'branching', about: 'Branching, and short circuits' },
  { name: 'mapping', about: 'Mapped tasks, also over nothing' },
  { name: 'groups', about: 'Nested and mapped task groups' },
  { name: 'setup_teardown', about: 'Setup and teardown around a failure' },
  {
    name: 'templates',
    about: 'Params, and templates from files',
    async play(stage) {
      const run = await stage.trigger({ conf: { greeting: 'salut' } });
      await run.end();
      return run.observe;
    },
  },
  { name: 'big_xcom', about: 'An XCom of 50 MB' },
  {
    name: 'mails',
    about: 'A failure mail, to a real SMTP server',
    async play(stage) {
      await (await stage.trigger()).end();
      return async () => ({ mails: (await stage.subjects('mails')).length });
    },
  },
  {
    name: 'dag_callbacks',
    about: 'DAG callbacks that take 2 s',
    play: (stage) => fiveRuns(stage, async () => undefined),
  },
  {
    name: 'callbacks_and_commits',
    about: 'The same, while commits land',
    alone: true,
    play: (stage) =>
      fiveRuns(stage, (number) => stage.commit({ files: { 'dags/jobs/note.txt': `${number}` } })),
  },
  {
    name: 'callbacks_and_restart',
    about: 'Five at once, while the DAG processor is replaced',
    alone: true,
    play: (stage) => fiveAndNewProcessor(stage, async () => undefined),
  },
  {
    name: 'callbacks_and_kill',
    about: 'Five at once, while the DAG processor is killed outright',
    alone: true,
    async play(stage) {
      const observe = await fiveAndNewProcessor(stage, async (kubectl) => {
        // Frozen, it can't act on the SIGTERM that comes before the kill.
        const pod = await kubectl('get', 'pods', processors, '--output=name');
        await kubectl(
          'exec',
          pod.trim(),
          '--',
          'sh',
          '-c',
          'grep -q dumb-init /proc/1/cmdline && kill -STOP -1',
        );
      });
      return async () => {
        const { callbacks } = await observe();
        // One of them may have been running.
        return { waitingOnesRan: callbacks.length >= 4, twice: callbacks.length - new Set(callbacks).size };
      };
    },
  },
  { name: 'listeners', about: 'Listeners of a plugin' },
  { name: 'policies', about: 'DAG and task policies, and `pod_mutation_hook`' },
  {
    name: 'other_scripts',
    about: 'DAG and task ids in Cyrillic and Chinese',
    alone: true,
    async play(stage) {
      const run = await stage.trigger({ dag: 'продажи' });
      await run.end();
      return run.observe;
    },
  },
  { name: 'other_pythons', about: 'Virtualenv and external Python' },
  { name: 'run_as_user', about: '`run_as_user`, with an image and a pod that allow sudo' },
  {
    name: 'run_as_user_without_sudo',
    about: '`run_as_user`, without them',
    async play(stage) {
      const run = await stage.trigger();
      await run.end();
      return async () => ({
        ...(await run.observe()),
        remedy: await run.mentions('who', /run_as_user needs/),
      });
    },
  },
  { name: 'named_executor', about: 'A task that names its executor' },
];
