import { durationMs } from '../api/fields.ts';
import type { Task } from '../api/tasks/task.ts';
import { timestamp } from '../kube/clock.ts';
import { controllerOf, type Pod } from '../kube/objects.ts';
import { resolvedAddonOf } from './addon-contract.ts';
import { canceled, mainState, stopOf, startProblemOf, type AttemptResult } from './pod/attempt-result.ts';
import type { Wait } from './scheduling/model.ts';
import type { StatusDraft } from './status-draft.ts';

/** What the scheduler last said of a task. */
export interface SchedulingResult {
  /** It holds only for this attempt. */
  attempt: number;
  priority: number;
  lender?: string | undefined;
  wait?: Wait | undefined;
}

/** How long a task whose pod fitted no node stands aside. */
const unschedulableBackoffMs = 5 * 60_000;

const held: Wait = { state: 'Created', reason: 'Held', message: 'It is held. Clear spec.hold to submit it.' };

/** For a task that has no pod. */
export function recordWait(draft: StatusDraft, task: Task, scheduling: SchedulingResult | undefined): void {
  if (task.spec.cancel) return finish(draft, 'Canceled', canceled);
  const wait = task.spec.hold ? held : scheduling?.wait;
  if (!wait) return;
  if (wait.state === 'Failed') return finish(draft, 'Failed', wait);
  // Its turn is a moment away, which is not worth a write.
  if (wait.reason === 'Queued' && draft.status.reason === 'QuotaFull') return;
  if (draft.enter(wait) && wait.state !== 'Ready')
    draft.announce(wait === held ? 'Held' : wait.state, wait.message);
}

export function recordPriority(draft: StatusDraft, { priority, lender }: SchedulingResult): void {
  if (lender && priority !== draft.status.priority) {
    draft.announce(
      'Escalated',
      `Its priority is raised to ${priority}, because the task "${lender}" waits for it.`,
    );
  }
  draft.status.priority = priority;
}

/** For an attempt whose pod exists. */
export function recordProgress(draft: StatusDraft, pod: Pod, attempt: number): void {
  const { status } = draft;
  const { name } = pod.metadata;
  if (status.pod !== name) {
    const { name: addon, extensions: resolved } = resolvedAddonOf(pod);
    const extensions = resolved.map((extension) => extension.name);
    Object.assign(status, {
      pod: name,
      attempts: attempt,
      addon,
      extensions,
      startedAt: undefined,
      retryAt: undefined,
    });
    if (addon) draft.announce('AddonSelected', addon);
    for (const extension of extensions) draft.announce('ExtensionSelected', extension);
  }
  const main = mainState(pod);
  const run = main?.running ?? main?.terminated;
  if (run?.startedAt) status.startedAt = run.startedAt;

  const state = run ? 'Running' : 'Pending';
  const stop = stopOf(pod);
  const problem = run ? undefined : startProblemOf(pod);
  if (stop) {
    draft.enter({ state, reason: 'Stopping', message: `The pod ${name} is being stopped. ${stop.message}` });
  } else if (problem) {
    if (draft.enter({ state, ...problem })) draft.announce(problem.reason, problem.message, 'Warning');
  } else if (run) {
    if (draft.enter({ state, reason: 'Running', message: `The pod ${name} is running.` }) && main?.running) {
      draft.announce('Running', `The pod ${name} is running.`);
    }
  } else {
    draft.enter({ state, reason: 'Starting', message: `The pod ${name} is starting.` });
  }
}

/** Ends the task, or returns it to the queue. */
export function recordResult(draft: StatusDraft, { spec }: Task, result: AttemptResult, now: number): void {
  const { status } = draft;
  const { is, reason, message } = result;
  draft.result = is;
  if (is === 'succeeded') return finish(draft, 'Succeeded', result);
  if (is === 'canceled' || spec.cancel) return finish(draft, 'Canceled', canceled);
  draft.announce(reason, message, 'Warning');
  if (is === 'failed' || is === 'doomed') status.failures = (status.failures ?? 0) + 1;

  const failures = status.failures ?? 0;
  const mayReturn = {
    failed: failures <= spec.retries,
    evicted: spec.policy.onEviction === 'Requeue',
    withdrawn: true,
    doomed: false,
  };
  if (!mayReturn[is]) return finish(draft, 'Failed', result);
  if (is === 'failed') {
    status.retryAt = timestamp(now + Math.min(1000 * 2 ** failures, 60_000));
    draft.enter({
      state: 'Ready',
      reason: 'Retrying',
      message: `Retry ${failures} of ${spec.retries} is due at ${status.retryAt}. ${message}`,
    });
  } else {
    if (reason === 'Unschedulable') status.retryAt = timestamp(now + unschedulableBackoffMs);
    draft.enter({ state: 'Ready', reason, message });
  }
}

/** When the task is to be deleted. */
export function expiryOf(task: Task): number {
  const { spec, status = {} } = task;
  if (controllerOf(task)?.kind === 'TaskGroup') return Infinity;
  const heldAt = status.events?.findLast(({ kind }) => kind === 'Held')?.last;
  const lives: Record<string, [string | undefined, string]> = {
    Created: [spec.hold ? heldAt : undefined, spec.ttl.created],
    Succeeded: [status.finishedAt, spec.ttl.succeeded],
    Failed: [status.finishedAt, spec.ttl.failed],
    Canceled: [status.finishedAt, spec.ttl.canceled],
  };
  const [since, ttl = 'never'] = lives[status.state ?? ''] ?? [];
  return since && ttl !== 'never' ? Date.parse(since) + durationMs(ttl) : Infinity;
}

function finish(
  draft: StatusDraft,
  state: 'Succeeded' | 'Failed' | 'Canceled',
  { reason, message }: { reason: string; message: string },
): void {
  draft.status.retryAt = undefined;
  draft.enter({ state, reason, message });
  draft.announce(state, message, state === 'Failed' ? 'Warning' : 'Normal');
}
