import { servedQueues } from '../../api/airflow/executor.ts';
import { componentOf } from '../../api/labels.ts';
import type { Pod } from '../../kube/objects.ts';
import { podProblem } from '../../kube/pod-problem.ts';
import { isServing } from '../../kube/pod-state.ts';
import { getCluster, podsOf } from '../airflow/cluster.ts';
import type { AirflowApi } from '../airflow/rest.ts';
import type { Session } from '../session.ts';
import { count } from '../terminal.ts';
import { auditEntry } from './lookup.ts';
import { dagPath, hasEnded, instancePath, runPath } from './model.ts';
import type { Dag, DagRun, TaskInstance } from './model.ts';

/** Each completes "It waits, because …". */
type Hold = Promise<string | undefined>;

const defaultParallelism = 32;
const occupying = 'state=running&state=queued';

/** Names what keeps runs and tasks from starting. It asks each thing once, so make a new one to look again. */
export class Holds {
  readonly #session: Session;
  readonly #airflow: AirflowApi;
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(session: Session, airflow: AirflowApi) {
    this.#session = session;
    this.#airflow = airflow;
  }

  /** What holds all of a run's tasks. */
  async ofRun(run: DagRun): Hold {
    if (hasEnded(run)) return undefined;
    const { spec, status } = await this.#cluster();
    if (spec.pause) return 'the cluster is paused';
    if (!(await this.#schedulers()))
      return status?.upgrade ? 'the cluster is being upgraded' : 'no scheduler is ready';
    const dag = await this.#get<Dag>(dagPath(run.dag_id));
    if (dag?.is_paused) return 'the DAG is paused';
    if (dag?.is_stale) return "the DAG's file is gone, or can't be imported";
    if (run.state !== 'queued') return undefined;
    if (Date.parse(run.run_after) > Date.now()) return `the run is not due until ${run.run_after}`;
    // A backfill has a limit of its own.
    const limit = run.run_type === 'backfill' ? null : dag?.max_active_runs;
    if (!limit) return undefined;
    const running = await this.#total(`${dagPath(run.dag_id)}/dagRuns?state=running`);
    return running >= limit ? `the DAG's max_active_runs of ${limit} is reached` : undefined;
  }

  /** Nothing for a task that only waits for those upstream of it. */
  async ofTask(task: TaskInstance): Hold {
    if (task.state === 'queued') return this.#executor(task);
    if (task.state !== 'scheduled') return undefined;
    return (await this.#pool(task)) ?? (await this.#limit(task));
  }

  /** What holds the run, or else the first of its waiting tasks that anything holds. */
  async ofAny(run: DagRun, tasks: TaskInstance[]): Hold {
    let hold = await this.ofRun(run);
    // Mapped instances mostly wait for the same thing.
    const distinct = new Map(tasks.map((task) => [`${task.task_id} ${task.state}`, task]));
    for (const task of distinct.values()) hold ??= await this.ofTask(task);
    return hold;
  }

  async #pool({ pool: name, pool_slots: needed }: TaskInstance): Hold {
    const pool = await this.#get<{ slots: number; open_slots: number }>(
      `/api/v2/pools/${encodeURIComponent(name)}`,
    );
    if (!pool) return `the pool "${name}" does not exist`;
    if (pool.slots < 0 || pool.open_slots >= needed) return undefined;
    return pool.slots < needed
      ? `the pool "${name}" has ${count(pool.slots, 'slot')}, and the task needs ${needed}`
      : `the pool "${name}" is full, with ${count(pool.slots, 'slot')}`;
  }

  async #limit(task: TaskInstance): Hold {
    const dag = await this.#get<Dag>(dagPath(task.dag_id));
    if (dag && (await this.#total(`${runPath(task)}/taskInstances?${occupying}`)) >= dag.max_active_tasks)
      return `the DAG's max_active_tasks of ${dag.max_active_tasks} is reached`;

    type Unmet = { dependencies: { name: string; reason: string }[] };
    const unmet = await this.#get<Unmet>(`${instancePath(task)}/dependencies`);
    const own = unmet?.dependencies.find(({ name }) => name === 'Task Concurrency');
    if (own)
      return `the task's max_active_tis_per_${own.reason.includes('per run') ? 'dagrun' : 'dag'} is reached`;

    const each = Number((await this.#cluster()).spec.config?.core?.parallelism ?? defaultParallelism);
    const all = await this.#total(`${runPath({ dag_id: '~', dag_run_id: '~' })}/taskInstances?${occupying}`);
    return all >= each * (await this.#schedulers()) ? `core.parallelism of ${each} is reached` : undefined;
  }

  async #executor(task: TaskInstance): Hold {
    const cluster = await this.#cluster();
    const groups = cluster.spec.executor?.celery?.workerGroups;
    if (groups) {
      const isServed = servedQueues(groups).includes(task.queue ?? '');
      return isServed ? undefined : `no worker group serves the queue "${task.queue}"`;
    }
    const pod = (await this.#pods()).find((each) => isPodOf(task, each));
    return pod ? podProblem(pod)?.message : auditEntry(this.#airflow, task, 'waiting for a pod');
  }

  #cluster(): ReturnType<typeof getCluster> {
    return this.#once('cluster', () => getCluster(this.#session, this.#airflow.cluster.metadata.name));
  }

  #pods(): Promise<Pod[]> {
    return this.#once('pods', () => podsOf(this.#session, this.#airflow.cluster.metadata.name));
  }

  async #schedulers(): Promise<number> {
    return (await this.#pods()).filter((pod) => componentOf(pod) === 'scheduler' && isServing(pod)).length;
  }

  async #total(path: string): Promise<number> {
    return (await this.#get<{ total_entries: number }>(`${path}&limit=1`))?.total_entries ?? 0;
  }

  #get<T>(path: string): Promise<T | undefined> {
    return this.#once(path, () => this.#airflow.find<T>(path));
  }

  #once<T>(key: string, ask: () => Promise<T>): Promise<T> {
    if (!this.#answers.has(key)) this.#answers.set(key, ask());
    return this.#answers.get(key) as Promise<T>;
  }
}

function isPodOf(task: TaskInstance, { metadata: { annotations = {} } }: Pod): boolean {
  const { dag_id, run_id, task_id, map_index = '-1', try_number } = annotations;
  return (
    dag_id === task.dag_id &&
    run_id === task.dag_run_id &&
    task_id === task.task_id &&
    Number(map_index) === task.map_index &&
    Number(try_number) === task.try_number
  );
}
