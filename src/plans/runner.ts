import { durationMs } from '../api/fields.ts';
import { defaultTimeout, type Plan, type TaskRecord } from '../api/plans/plan.ts';
import type { KubeClient } from '../kube/client.ts';
import { timestamp } from '../kube/clock.ts';
import { hasStatus, isApplySchemaError, messageOf } from '../kube/errors.ts';
import type { KnownTask, KnownTasks } from './kinds/index.ts';
import { planReasons } from './reasons.ts';
import { Scope, type Provider } from './scope.ts';
import { failed, hasEnded, PlanError, running, type StepResult } from './step-result.ts';
import type { PlanContext, StepContext } from './task-kind.ts';

export type TaskRecords = ReadonlyMap<string, TaskRecord>;

export interface PlanRunnerParts {
  plan: Plan;
  tasks: KnownTasks;
  /** What the status holds of this run. */
  records: TaskRecords;
  account: KubeClient;
  context: PlanContext;
  now: number;
}

interface Deadline {
  at: number;
  message: string;
}

/** A RoleBinding that is applied together with the plan takes a moment to count. */
const rightsGraceMs = 5000;
const maxMessageLength = 1000;

/** Takes a run one step further: from the task that `run` names, down to each task whose turn it is. */
export class PlanRunner {
  readonly #parts: PlanRunnerParts;
  readonly #advanced = new Map<string, Promise<TaskRecord>>();

  constructor(parts: PlanRunnerParts) {
    this.#parts = parts;
  }

  async run(): Promise<TaskRecords> {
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
    const timeout = task.definition.task.timeout ?? (task.outline.stages ? undefined : defaultTimeout);
    const ownAt = timeout ? Date.parse(startedAt) + durationMs(timeout) : Infinity;
    const deadline =
      ownAt < inherited.at ? { at: ownAt, message: `${name} passed its timeout of ${timeout}.` } : inherited;

    const timedOut = (state: string): StepResult =>
      failed('TimedOut', `The task ${deadline.message} ${state}`);
    if (before.state === 'Pending' && now >= inherited.at) return timedOut('This one was not started.');

    // Even past the deadline it gets a look, for it may have finished while the operator was away.
    const scope = new Scope(task.definition.spec.params);
    const justStarted = before.state !== 'Failed' && now < Date.parse(startedAt) + rightsGraceMs;
    let result = await scope
      .load(task.outline.templates ?? [], this.#providers(scope, deadline))
      .then(() => task.kind.advance(this.#stepOf(task, scope, deadline)))
      .catch((error: unknown) => ({ ...before, ...this.#resultOfError(error, justStarted) }));
    // A task that runs others ends through them.
    if (result.state === 'Running' && now >= deadline.at && !task.outline.stages) {
      result = { ...result, ...timedOut(result.message ?? '') };
    }

    const message = scope.redact(result.message ?? '').slice(0, maxMessageLength);
    if (before.state === 'Failed' && result.reason === planReasons.Forbidden.name)
      return { ...before, message };
    return { ...result, message, startedAt, finishedAt: hasEnded(result) ? timestamp(now) : undefined };
  }

  #providers(scope: Scope, deadline: Deadline): Provider[] {
    return [...this.#parts.tasks].flatMap(([name, other]): Provider[] => {
      const provide = other.kind.provide?.bind(other.kind);
      if (!provide || !this.#hasSucceeded(name)) return [];
      return [
        { name, produces: other.outline.produces, read: () => provide(this.#stepOf(other, scope, deadline)) },
      ];
    });
  }

  #stepOf({ definition }: KnownTask, { bindingOf }: Scope, deadline: Deadline): StepContext {
    const { plan, account, context, now, records } = this.#parts;
    return {
      ...definition,
      plan,
      account,
      context,
      now,
      bindingOf,
      record: records.get(definition.name) ?? { state: 'Pending' },
      hasSucceeded: (name) => this.#hasSucceeded(name),
      advance: (name) => this.#advance(name, deadline),
    };
  }

  #hasSucceeded(name: string): boolean {
    return this.#parts.records.get(name)?.state === 'Succeeded';
  }

  /** No error leaves a step, so none reaches the log before it is redacted. */
  #resultOfError(error: unknown, justStarted: boolean): StepResult {
    const cause = messageOf(error);
    if (error instanceof PlanError) return failed(error.reason, cause);
    if (hasStatus(error, 403)) {
      const account = this.#parts.plan.spec.serviceAccountName;
      const message = `${cause}. The plan goes on by itself once the service account "${account}" is allowed this.`;
      return (justStarted ? running : failed)('Forbidden', message);
    }
    if (hasStatus(error, 400, 405, 413, 415, 422) || isApplySchemaError(error)) {
      return failed('Refused', `Kubernetes refused it: ${cause}`);
    }
    return running('Retrying', `It will be tried again: ${cause}`);
  }
}
