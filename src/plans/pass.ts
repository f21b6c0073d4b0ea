import { durationMs } from '../api/fields.ts';
import { defaultTimeout, type Plan, type TaskRecord } from '../api/plans/plan.ts';
import type { KubeClient } from '../kube/client.ts';
import { timestamp } from '../kube/clock.ts';
import { hasStatus, isApplySchemaError, messageOf } from '../kube/errors.ts';
import type { KnownTask, KnownTasks } from './kinds/index.ts';
import { failed, forbidden, hasEnded, PlanFault, running, type Outcome } from './outcome.ts';
import { Scope, type Provider } from './scope.ts';
import type { Step, Surroundings } from './task-kind.ts';

export type Records = ReadonlyMap<string, TaskRecord>;

export interface PassParts {
  plan: Plan;
  tasks: KnownTasks;
  /** What the status holds of this run. */
  records: Records;
  account: KubeClient;
  surroundings: Surroundings;
  now: number;
}

interface Deadline {
  at: number;
  message: string;
}

/** A RoleBinding that is applied together with the plan takes a moment to count. */
const rightsGraceMs = 5000;
const longestMessage = 1000;

/** Takes a run one step further: from the task that `run` names, down to each task whose turn it is. */
export class Pass {
  readonly #parts: PassParts;
  readonly #advanced = new Map<string, Promise<TaskRecord>>();

  constructor(parts: PassParts) {
    this.#parts = parts;
  }

  async run(): Promise<Records> {
    await this.#advance(this.#parts.plan.spec.run, { at: Infinity, message: '' });
    const records = new Map(this.#parts.records);
    for (const [name, record] of this.#advanced) records.set(name, await record);
    return records;
  }

  /** A task that several others name still takes one step. */
  #advance(name: string, deadline: Deadline): Promise<TaskRecord> {
    const record = this.#advanced.get(name) ?? this.#takeStep(name, deadline);
    this.#advanced.set(name, record);
    return record;
  }

  async #takeStep(name: string, inherited: Deadline): Promise<TaskRecord> {
    const { tasks, records, now } = this.#parts;
    const task = tasks.get(name);
    const before = records.get(name);
    if (!task || !before) throw new Error(`The task ${name} is not part of this run.`);
    if (hasEnded(before)) return before;

    // The time that a task spent without its rights doesn't count.
    const startedAt = (before.state === 'Running' && before.startedAt) || timestamp(now);
    const timeout = task.declared.task.timeout ?? (task.outline.stages ? undefined : defaultTimeout);
    const ownAt = timeout ? Date.parse(startedAt) + durationMs(timeout) : Infinity;
    const deadline =
      ownAt < inherited.at ? { at: ownAt, message: `${name} passed its timeout of ${timeout}.` } : inherited;

    const timedOut = (state: string): Outcome => failed('TimedOut', `The task ${deadline.message} ${state}`);
    if (before.state === 'Pending' && now >= inherited.at) return timedOut('This one was not started.');

    // Even past the deadline it gets a look, for it may have finished while the operator was away.
    const scope = new Scope(task.declared.spec.params);
    const justStarted = before.state !== 'Failed' && now < Date.parse(startedAt) + rightsGraceMs;
    let outcome = await this.#attempt(task, scope, deadline).catch((error: unknown) => ({
      ...before,
      ...this.#outcomeOf(error, justStarted),
    }));
    // A task that runs others ends through them.
    if (outcome.state === 'Running' && now >= deadline.at && !task.outline.stages) {
      outcome = { ...outcome, ...timedOut(outcome.message ?? '') };
    }

    const message = scope.redact(outcome.message ?? '').slice(0, longestMessage);
    if (before.state === 'Failed' && outcome.reason === forbidden) return { ...before, message };
    return { ...outcome, message, startedAt, finishedAt: hasEnded(outcome) ? timestamp(now) : undefined };
  }

  async #attempt(task: KnownTask, scope: Scope, deadline: Deadline): Promise<Outcome> {
    const providers = [...this.#parts.tasks].flatMap(([name, other]): Provider[] => {
      const provide = other.kind.provide?.bind(other.kind);
      if (!provide || !this.#hasSucceeded(name)) return [];
      return [
        { name, makes: other.outline.makes, read: () => provide(this.#stepOf(other, scope, deadline)) },
      ];
    });
    await scope.load(task.outline.templates ?? [], providers);
    return task.kind.advance(this.#stepOf(task, scope, deadline));
  }

  #stepOf({ declared }: KnownTask, { bindingOf }: Scope, deadline: Deadline): Step {
    const { plan, account, surroundings, now, records } = this.#parts;
    return {
      ...declared,
      plan,
      account,
      surroundings,
      now,
      bindingOf,
      record: records.get(declared.name) ?? { state: 'Pending' },
      hasSucceeded: (name) => this.#hasSucceeded(name),
      advance: (name) => this.#advance(name, deadline),
    };
  }

  #hasSucceeded(name: string): boolean {
    return this.#parts.records.get(name)?.state === 'Succeeded';
  }

  /** No error leaves a step, so none reaches the log before it is redacted. */
  #outcomeOf(error: unknown, justStarted: boolean): Outcome {
    const said = messageOf(error);
    if (error instanceof PlanFault) return failed(error.reason, said);
    if (hasStatus(error, 403)) {
      const account = this.#parts.plan.spec.serviceAccountName;
      const message = `${said}. The plan goes on by itself once the service account "${account}" is allowed this.`;
      return (justStarted ? running : failed)(forbidden, message);
    }
    if (hasStatus(error, 400, 405, 413, 415, 422) || isApplySchemaError(error)) {
      return failed('Refused', `Kubernetes refused it: ${said}`);
    }
    return running('Retrying', `It will be tried again: ${said}`);
  }
}
