import type { AirflowCluster } from '../api/airflow/cluster.ts';
import { findCondition } from '../kube/conditions.ts';
import { messageOf } from '../kube/errors.ts';
import { explain } from './explain.ts';
import { done, noted, waiting, type Outcome } from './outcome.ts';
import { Pass, type World } from './pass.ts';

export interface StepResult<Value = unknown> extends Outcome<Value> {
  condition: string;
  /** It did not run, for want of another step's value. */
  blocked?: true;
  /** An unexpected failure, to be retried with backoff. */
  error?: unknown;
}

type Running<Value> = Promise<StepResult<Value>>;

/** Runs steps side by side, each as soon as those that it needs have given their values. */
export class StepRunner {
  readonly #world: World;
  readonly #cluster: AirflowCluster;
  readonly #results: Running<unknown>[] = [];

  constructor(world: World, cluster: AirflowCluster) {
    this.#world = world;
    this.#cluster = cluster;
  }

  run<Needs extends object, Value = never>(
    condition: string,
    step: (pass: Pass, needs: NoInfer<Needs>) => Outcome<Value> | Promise<Outcome<Value>>,
    needs: { [Name in keyof Needs]: Running<Needs[Name]> },
  ): Running<Value> {
    const result = (async (): Running<Value> => {
      const values: Record<string, unknown> = {};
      for (const [name, running] of Object.entries<Running<unknown>>(needs)) {
        const need = await running;
        if (need.value === undefined) {
          const outcome = need.error === undefined ? undefined : this.#asBefore(condition);
          return {
            condition,
            blocked: true,
            error: need.error,
            ...(outcome ?? waiting('Waiting', `Waiting for ${need.condition}.`)),
          };
        }
        values[name] = need.value;
      }
      try {
        const pass = new Pass(this.#world, this.#cluster, condition);
        const outcome = await step(pass, values as Needs);
        if (outcome.is === 'done' || outcome.is === 'noted') await pass.prune();
        return { condition, ...outcome };
      } catch (error) {
        const outcome = explain(error);
        if (outcome) return { condition, ...outcome };
        return { condition, error, ...(this.#asBefore(condition) ?? waiting('Retrying', messageOf(error))) };
      }
    })();
    this.#results.push(result);
    return result;
  }

  results(): Promise<StepResult[]> {
    return Promise.all(this.#results);
  }

  /** A hiccup of the API server is no reason to call a serving cluster unready. */
  #asBefore(type: string): Outcome | undefined {
    const before = findCondition(this.#cluster, type);
    if (!before || before.observedGeneration !== this.#cluster.metadata.generation) return undefined;
    if (before.status === 'True') return done(before.reason, before.message);
    const phase = this.#cluster.status?.phase;
    return phase === 'Ready' || phase === 'Paused' ? noted(before.reason, before.message) : undefined;
  }
}
