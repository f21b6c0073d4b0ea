import { durationMs } from '../api/fields.ts';
import type { PlatformSettings } from '../api/platform.ts';
import { subjects } from '../api/tasks/definitions.ts';
import { hasStatus, messageOf } from '../kube/errors.ts';
import { keyOf, type Pod } from '../kube/objects.ts';
import { rereadQuotas } from '../kube/reread-quotas.ts';
import { pods } from '../kube/resources.ts';
import type { Runtime } from '../kube/runtime.ts';
import type { Placement } from '../placement/placement.ts';
import { Blueprints } from './blueprints.ts';
import { currentAttempt, type QueueCaches } from './caches.ts';
import { NodeSurvey } from './capacity/node-survey.ts';
import { QuotaLedger } from './capacity/quota-ledger.ts';
import type { QueueMetrics } from './metrics.ts';
import { Observer, type Ticket } from './observer.ts';
import { stopOf, troubleOf, type Outcome } from './pod/outcome.ts';
import { refusalOf } from './pod/refusal.ts';
import { markStopped } from './pod/removal.ts';
import { decide } from './scheduling/decide.ts';
import type { Decision, Entry, Eviction } from './scheduling/model.ts';

/** How long a pass waits for a write. A slower one, held up by a webhook perhaps, finishes on its own. */
const writePatienceMs = 1000;

const shortLine = 100;
/** A line that is moving, through `startNext`, has little need of a pass. */
const restMsPerTask = { standing: 1 / 40, moving: 1 / 4 };

export interface DispatcherParts {
  runtime: Runtime;
  caches: QueueCaches;
  settings: PlatformSettings;
  placement: Placement;
  metrics: QueueMetrics;
  /** A task's verdict has changed. */
  onVerdict: (taskKey: string) => void;
  /** Asks for another pass. */
  wake: (namespace: string) => void;
}

/** One namespace's queue: it observes, lets `decide` choose, then creates and marks pods. It writes no status. */
export class Dispatcher {
  readonly observer: Observer;
  /** When a pod of this queue last left a node. */
  lastReleaseAt = -Infinity;
  readonly #namespace: string;
  readonly #parts: DispatcherParts;
  readonly #blueprints: Blueprints;
  readonly #ledger = new QuotaLedger();
  readonly #creating = new Set<string>();
  readonly #survey: NodeSurvey;
  /** The tasks that only wait their turn, the next one last. */
  #upNext: string[] = [];
  #passedAt = -Infinity;

  constructor(namespace: string, parts: DispatcherParts) {
    this.#namespace = namespace;
    this.#parts = parts;
    this.#blueprints = new Blueprints(parts.caches, parts.settings, parts.placement);
    this.#survey = new NodeSurvey(parts.runtime, namespace);
    this.observer = new Observer(namespace, parts.caches, this.#blueprints);
  }

  /** A long line is walked less often, so that a stream of changes can't take all of the processor. */
  get restsUntil(): number {
    const { size } = this.observer.tickets;
    if (size <= shortLine) return -Infinity;
    return this.#passedAt + size * (this.#upNext.length > 0 ? restMsPerTask.moving : restMsPerTask.standing);
  }

  /** Returns when time alone calls for the next pass. */
  async pass(): Promise<number> {
    const { runtime, caches, settings } = this.#parts;
    const surveyAgainAt = await this.#survey.refresh(this.observer.pods());
    const now = runtime.clock.now();
    const { waiting, active, reviewAt } = this.observer.observe(now, this.#survey.nodes);
    for (const entry of waiting) {
      if (this.#creating.has(entry.name)) Object.assign(entry, { obstacle: creating, keepsPlace: true });
    }
    this.#restoreClaims(active, waiting);
    const quotas = caches.quotas.indexed(this.#namespace);
    const quota = this.#ledger.read(quotas, quotas.length > 0 ? this.observer.quotaInUse() : {}, now);
    const kinds = caches.kinds.indexed(this.#namespace);

    const decision = decide({
      now,
      waiting,
      active,
      dependencies: new Map(kinds.map(({ metadata, spec }) => [metadata.name, spec.dependencies ?? []])),
      quota: quota.lines,
      nodes: new Map([...this.#survey.nodes].map(([name, { room }]) => [name, room])),
      lastReleaseAt: this.lastReleaseAt,
      preemptionDelayMs: durationMs(settings.queue.preemptionDelay),
      maxUnscheduledPods: settings.queue.maxUnscheduledPods,
    });

    this.#upNext = decision.upNext.toReversed();
    const acting = this.#act(decision, now);
    this.#publish([...active, ...waiting], decision, now);
    await acting;
    this.#passedAt = runtime.clock.now();
    return Math.min(reviewAt, quota.reviewAt, decision.reviewAt, surveyAgainAt);
  }

  /** A pod has been given a node, so one more may be made. In a long line, that can't wait for the next pass. */
  startNext(): void {
    const name = this.#upNext.pop();
    if (name) void this.#start(name);
  }

  /** Someone has changed what the last pass went by. */
  forgetOrder(): void {
    this.#upNext = [];
  }

  async #act({ start, evict }: Decision, now: number): Promise<void> {
    const { runtime, caches } = this.#parts;
    if (start.length + evict.length === 0) return;
    const done = new AbortController();
    const writes = Promise.all([
      ...evict.map((eviction) => this.#evict(eviction, now)),
      ...start.map((name) => this.#start(name)),
    ]);
    await Promise.race([writes, runtime.clock.sleep(writePatienceMs, done.signal)]);
    done.abort();
    if (start.length > 0) await rereadQuotas(runtime.client, caches.quotas, this.#namespace);
  }

  async #start(name: string): Promise<void> {
    const { runtime, caches, metrics, wake } = this.#parts;
    const ticket = this.observer.tickets.get(name);
    if (!ticket) return;
    const { task } = ticket;
    const blueprint = this.#blueprints.of(task, ticket);
    this.#creating.add(name);
    try {
      if (task.spec.subject) {
        // The task that this one waited for may have tagged the subject a moment ago.
        const subject = await runtime.client.get(subjects, {
          namespace: this.#namespace,
          name: task.spec.subject,
        });
        if (subject) caches.subjects.remember(subject);
        if (this.#blueprints.of(ticket.task, ticket) !== blueprint) return;
      }
      const { pod } = this.#blueprints.draw(task);
      if (!pod) return;
      caches.pods.remember(await runtime.client.create(pods, pod));
      const now = runtime.clock.now();
      metrics.wait.observe({ namespace: this.#namespace }, (now - (ticket.queuedAt ?? now)) / 1000);
      Object.assign(ticket, { queuedAt: undefined, refusal: undefined });
    } catch (error) {
      runtime.log.debug({ task: keyOf(task.metadata), error: messageOf(error) }, 'pod not created');
      ticket.refusal = { ...refusalOf(error, ticket.refusal, runtime.clock.now()), blueprint };
    } finally {
      this.#creating.delete(name);
      wake(this.#namespace);
    }
  }

  /** The victim's own lifecycle sees the mark, and deletes the pod. */
  async #evict({ victim, reason, inFavourOf }: Eviction, now: number): Promise<void> {
    const { runtime, caches, metrics, wake } = this.#parts;
    const { pod } = this.observer.tickets.get(victim) ?? {};
    const beneficiary = this.observer.tickets.get(inFavourOf);
    if (!pod || !beneficiary) return;
    if (reason === 'Preempted') beneficiary.hasClaim = true;
    try {
      await markStopped(runtime.client, caches.pods, pod, {
        ...explain(reason, inFavourOf, pod),
        inFavourOf,
        at: now,
      });
      if (reason === 'Preempted') metrics.preemptions.inc({ namespace: this.#namespace });
    } catch (error) {
      if (hasStatus(error, 404, 409)) return;
      runtime.log.error({ pod: keyOf(pod.metadata), error: messageOf(error) }, 'eviction failed');
      void runtime.clock.sleep(writePatienceMs, runtime.signal).then(() => wake(this.#namespace));
    }
  }

  /** Victims' pods say for whom they go, which is how a claim outlives a restart. */
  #restoreClaims(active: Entry[], waiting: Entry[]): void {
    for (const { name } of active) {
      const { pod } = this.observer.tickets.get(name) ?? {};
      const stop = pod && stopOf(pod);
      const ticket =
        stop?.reason === 'Preempted' ? this.observer.tickets.get(stop.inFavourOf ?? '') : undefined;
      if (!ticket || ticket.hasClaim !== undefined) continue;
      ticket.hasClaim = true;
      const entry = [...active, ...waiting].find((each) => each.name === stop?.inFavourOf);
      if (entry) entry.hasClaim = true;
    }
  }

  #publish(entries: Entry[], { waits, escalated }: Decision, now: number): void {
    for (const { name, priority: own } of entries) {
      const ticket = this.observer.tickets.get(name) as Ticket;
      const { priority = own, lender } = escalated.get(name) ?? {};
      const wait = waits.get(name) === creating ? undefined : waits.get(name);
      if (wait?.state === 'QuotaBlocked') ticket.blockedSince ??= now;
      const attempt = currentAttempt(ticket.task);
      const before = ticket.verdict;
      if (
        before?.attempt === attempt &&
        before.priority === priority &&
        before.wait?.message === wait?.message
      )
        continue;
      ticket.verdict = { attempt, priority, lender, wait };
      if (wait || (before && before.priority !== priority))
        this.#parts.onVerdict(keyOf(ticket.task.metadata));
    }
  }
}

const creating = { state: 'Ready', reason: 'Creating', message: 'Its pod is being created.' } as const;

function explain(reason: Eviction['reason'], other: string, pod: Pod): Outcome {
  const messages = {
    Preempted: `It was evicted to make room for the task "${other}".`,
    Outranked: `Its pod had no node yet, and was withdrawn to let the task "${other}" go first.`,
    Unschedulable: `${troubleOf(pod)?.message} It was withdrawn to let other tasks run, and will be tried again.`,
  };
  return {
    is: reason === 'Preempted' && pod.spec?.nodeName ? 'evicted' : 'withdrawn',
    reason,
    message: messages[reason],
  };
}
