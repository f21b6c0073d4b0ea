import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { findCondition } from '../../kube/conditions.ts';
import { messageOf } from '../../kube/errors.ts';
import { outcomeOfError } from './errors.ts';
import { done, nonBlocking, waiting, type StepOutcome } from './outcome.ts';
import { StepContext, type ControllerContext } from './context.ts';

export interface StepResult<Value = unknown> extends StepOutcome<Value> {
  condition: string;
  /** It did not run, for want of another step's value. */
  blocked?: true;
  /** An unexpected failure, to be retried with backoff. */
  error?: unknown;
}

type Running<Value> = Promise<StepResult<Value>>;

/** Runs steps side by side, each as soon as those that it needs have given their values. */
export class StepRunner {
  readonly #controller: ControllerContext;
  readonly #cluster: AirflowCluster;
  readonly #results: Running<unknown>[] = [];

  constructor(controller: ControllerContext, cluster: AirflowCluster) {
    this.#controller = controller;
    this.#cluster = cluster;
  }

  run<Needs extends object, Value = never>(
    condition: string,
    run: (step: StepContext, needs: NoInfer<Needs>) => StepOutcome<Value> | Promise<StepOutcome<Value>>,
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
        const step = new StepContext(this.#controller, this.#cluster, condition);
        const outcome = await run(step, values as Needs);
        if (outcome.is === 'done' || outcome.is === 'nonBlocking') await step.prune();
        return { condition, ...outcome };
      } catch (error) {
        const outcome = outcomeOfError(error);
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
  #asBefore(type: string): StepOutcome | undefined {
    const before = findCondition(this.#cluster, type);
    if (!before || before.observedGeneration !== this.#cluster.metadata.generation) return undefined;
    if (before.status === 'True') return done(before.reason, before.message);
    const phase = this.#cluster.status?.phase;
    return phase === 'Ready' || phase === 'Paused' ? nonBlocking(before.reason, before.message) : undefined;
  }
}
