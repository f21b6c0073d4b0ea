// What a case can do and see: Airflow's REST API, the DAGs' repository, the mail server and the namespace's pods.
import { randomBytes } from 'node:crypto';
import { poll } from '../../bench/waiting.ts';
import { componentOf } from '../../src/api/labels.ts';
import { messageOf } from '../../src/kube/errors.ts';
import { hasFinished } from '../../src/kube/pod-state.ts';
import { pods } from '../../src/kube/resources.ts';
import type { Change } from '../../src/local/git-server.ts';
import { subjectsTo } from './systems/mail.ts';
import type { System } from './systems/system.ts';

export interface Patience {
  seconds: number;
  /** Whether a wait that runs out is an error. On stock Airflow it is a result: the run is stuck. */
  isStrict: boolean;
}

export type Stage = ReturnType<typeof stageFor>;

interface TaskInstance {
  task_id: string;
  map_index: number;
  state: string | null;
  try_number: number;
}

const components = ['api-server', 'scheduler', 'dag-processor', 'triggerer'];

export function stageFor(system: System, name: string, { seconds, isStrict }: Patience) {
  const { api, namespace, kubernetes } = system;
  const { client } = kubernetes;

  async function until<T>(look: () => Promise<T | false | undefined>) {
    try {
      return await poll({ signal: AbortSignal.timeout(seconds * 1000) } as never, 2000, look);
    } catch (error) {
      if (!isStrict) return undefined;
      // The cluster is deleted with its suite, so this is all that will be known.
      const facts = await whereItStands().catch(messageOf);
      throw new Error(`${messageOf(error)}, while waiting for ${String(look)}\n${facts}`, { cause: error });
    }
  }

  async function whereItStands() {
    const { task_instances: tasks } = await api('GET', `${dagPath(name)}/dagRuns/~/taskInstances`);
    const { event_logs: events } = await api('GET', `/eventLogs?dag_id=${encodeURIComponent(name)}`);
    const ofTasks = ['task_id', 'state', 'try_number', 'hostname', 'queued_when', 'start_date', 'end_date'];
    return [
      ...tasks.map((task) => JSON.stringify(task, ofTasks)),
      ...events.map((event) => JSON.stringify(event, ['when', 'task_id', 'event', 'extra'])),
    ].join('\n');
  }

  const subjects = (to: string) => subjectsTo(kubernetes, namespace, to);
  const livePods = async (labelSelector: string) =>
    (await client.list(pods, { namespace, labelSelector })).filter((pod) => !hasFinished(pod));
  const dagPath = (dag: string) => `/dags/${encodeURIComponent(dag)}`;
  const unpause = async (dag = name) => {
    await until(async () => !(await api('GET', dagPath(dag))).is_stale);
    await api('PATCH', dagPath(dag), { is_paused: false });
  };

  function run(id: string, dag = name) {
    const path = `${dagPath(dag)}/dagRuns/${encodeURIComponent(id)}`;
    const taskPath = (task: string) => `${path}/taskInstances/${encodeURIComponent(task)}`;
    const instances = async (): Promise<TaskInstance[]> =>
      (await api('GET', `${path}/taskInstances`)).task_instances;
    const log = async (task: string, attempt: number, mapIndex = -1): Promise<string[]> => {
      const { content } = await api('GET', `${taskPath(task)}/logs/${attempt}?map_index=${mapIndex}`);
      return content.flatMap(({ event, error_detail = [] }) => [
        event,
        ...error_detail.map(({ exc_value }) => exc_value),
      ]);
    };

    async function observeTask({ task_id: task, map_index: index, state, try_number: last }: TaskInstance) {
      const tries: TaskInstance[] =
        last > 1
          ? (await api('GET', `${taskPath(task)}${index < 0 ? '' : `/${index}`}/tries`)).task_instances
          : [];
      const earlier = tries
        .filter((each) => each.try_number < last)
        .toSorted((a, b) => a.try_number - b.try_number);
      const { xcom_entries: xcoms } = await api(
        'GET',
        `${taskPath(task)}/xcomEntries?map_index=${index}&xcom_key=return_value`,
      );
      const xcomPath = `${taskPath(task)}/xcomEntries/return_value?map_index=${index}&stringify=false`;
      const marks: string[] = [];
      for (let attempt = 1; attempt <= last; attempt++) {
        const lines = await log(task, attempt, index).catch(() => []);
        marks.push(...lines.filter((line) => line.startsWith('MARK ')).map((line) => line.slice(5).trim()));
      }
      return {
        tries: [...earlier.map((each) => each.state), state],
        ...(xcoms.length > 0 && { xcom: (await api('GET', xcomPath)).value }),
        ...(marks.length > 0 && { log: marks }),
      };
    }

    return {
      path,
      taskPath,
      log,
      reaches: (task: string, ...states: string[]) =>
        until(async () => states.includes((await api('GET', taskPath(task))).state)),
      end: () => until(async () => ['success', 'failed'].includes((await api('GET', path)).state)),

      async observe(this: void) {
        const tasks: Record<string, object> = {};
        for (const each of await instances())
          tasks[each.map_index < 0 ? each.task_id : `${each.task_id}[${each.map_index}]`] =
            await observeTask(each);
        const { state } = await api('GET', path);
        const podsLeft = /^\w+$/.test(dag) ? (await livePods(`dag_id=${dag}`)).length : 0;
        return { state, tasks, callbacks: (await subjects(dag)).toSorted(), podsLeft };
      },

      /** Where a user finds that text: in the log of the task's first try, and in the run's audit log. */
      async mentions(task: string, text: RegExp) {
        const { event_logs: events } = await api(
          'GET',
          `/eventLogs?dag_id=${dag}&run_id=${encodeURIComponent(id)}&limit=100`,
        );
        return {
          inLog: (await log(task, 1).catch(() => [])).some((line) => text.test(line)),
          inAuditLog: events.some(({ extra }: { extra: string | null }) => text.test(extra ?? '')),
        };
      },
    };
  }

  return {
    ...system,
    name,
    until,
    subjects,
    livePods,
    unpause,
    run,
    runs: async (dag = name) => (await api('GET', `${dagPath(dag)}/dagRuns?order_by=run_after`)).dag_runs,

    /** The run's id is unique, and begins with the label and a dash. */
    async trigger({ dag = name, label = 'run', conf = {} } = {}) {
      const id = `${label}-${randomBytes(4).toString('hex')}`;
      await unpause(dag);
      await api('POST', `${dagPath(dag)}/dagRuns`, { dag_run_id: id, logical_date: null, conf });
      return run(id, dag);
    },

    /** Waits until a task has told the witness that it runs, for that many times. Returns its pod's name. */
    started: async (times = 1) => (await until(async () => (await subjects(`${name}+pod`))[times - 1]))!,
    openGate: () => api('POST', '/variables', { key: `open-${name}`, value: 'yes' }),
    evict: (pod: string) => kubernetes.evict(namespace, pod),

    async commit(this: void, { files = {}, ...rest }: Change) {
      await system.repository.commit(files, rest);
      await system.requestSync();
    },

    /** How often each component's container has restarted. */
    async restarts(): Promise<Record<string, number>> {
      const all = (await client.list(pods, { namespace })).filter((pod) =>
        components.includes(componentOf(pod)!),
      );
      return Object.fromEntries(
        all.map((pod) => [componentOf(pod), pod.status?.containerStatuses?.[0]?.restartCount ?? 0]),
      );
    },
  };
}
