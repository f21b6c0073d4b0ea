import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { systemClock } from '../../kube/clock.ts';
import type { AirflowApi } from '../airflow/rest.ts';
import type { LogEntry } from './log-format.ts';
import { taskPath, type TaskInstance } from './model.ts';
import { SeenEntries } from './seen-entries.ts';

/** A task reports its end first, and then uploads its log. */
const uploadMs = 15_000;
/** A task logs its result or its exception just before its end. */
const lastLineMs = 1000;

/** The log of one try. Each read is of the whole, since Airflow's continuation token is a position. */
export class TaskLog {
  /** Where Airflow last looked for it, and what went wrong there. */
  sources: string[] = [];
  readonly #airflow: AirflowApi;
  readonly #path: string;
  readonly #seen = new SeenEntries();

  constructor(airflow: AirflowApi, task: TaskInstance) {
    this.#airflow = airflow;
    this.#path = `${taskPath(task)}/logs/${task.try_number}?map_index=${task.map_index}`;
  }

  get isEmpty(): boolean {
    return this.#seen.isEmpty;
  }

  async *newEntries(): AsyncGenerator<LogEntry> {
    const isNew = this.#seen.nextRead();
    for await (const entry of this.#entries()) if (isNew(entry)) yield entry;
  }

  /** All that is left of a try that ended then. If that was just now, it waits for the upload. */
  async *remainingEntries(endDate: string | null): AsyncGenerator<LogEntry> {
    const endedAt = endDate ? Date.parse(endDate) : -Infinity;
    const isKept = !whyNotKept(this.#airflow.cluster);
    const deadline = Math.min(endedAt, systemClock.now()) + uploadMs;
    for (;;) {
      yield* this.newEntries();
      if (!isKept || this.#seen.newestAt >= endedAt - lastLineMs || systemClock.now() >= deadline) return;
      await systemClock.sleep(500);
    }
  }

  /** Without the header that lists the sources, and the marks by which the UI folds lines. */
  async *#entries(): AsyncGenerator<LogEntry> {
    let inHeader = false;
    for await (const entry of this.#airflow.lines<LogEntry & { sources?: string[] }>(this.#path)) {
      if (entry.event === '::group::Log message source details') {
        inHeader = true;
        // In Airflow 3.1 they are in a field of this line.
        this.sources = entry.sources ?? [];
      } else if (entry.event.startsWith('::endgroup::')) inHeader = false;
      else if (inHeader) this.sources.push(entry.event);
      else if (!entry.event.startsWith('::group::')) yield entry;
    }
  }
}

export function whyNotKept({ spec }: AirflowCluster): string | undefined {
  if (spec.taskLogs?.type !== 'none') return undefined;
  return "A task's log goes with its pod. Remove spec.taskLogs to keep it.";
}

export async function lastOf<T>(items: AsyncIterable<T>, count: number): Promise<T[]> {
  const last: T[] = [];
  for await (const item of items) if (last.push(item) > count) last.shift();
  return last;
}
