import type { Executor, Variant } from '../systems/system.ts';
import type { Stage } from '../stage.ts';

/** What a user can see, as JSON, with nothing in it that varies between runs. */
export type Observation = Record<string, unknown>;

export interface Case {
  /** Also its DAG's id, unless it says otherwise. */
  name: string;
  about: string;
  only?: { executor?: Executor; since?: string };
  /** It commits, or may take a component down. Such cases run last, one by one, and also observe restarts. */
  alone?: true;
  /** Under Celery, it takes its turn on the worker of the queue `fragile`. */
  harmsWorker?: true;
  /** Acts as a user would, and returns how to look at the result. By default: one run of the DAG, to its end. */
  play?(stage: Stage): Promise<() => Promise<Observation>>;
}

export function appliesTo({ only = {} }: Case, { version, executor }: Variant): boolean {
  const isNewEnough = version.localeCompare(only.since ?? '0', 'en', { numeric: true }) >= 0;
  return isNewEnough && (only.executor ?? executor) === executor;
}
