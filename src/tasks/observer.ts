import { isFinished } from '../api/tasks/fields.ts';
import type { Task } from '../api/tasks/task.ts';
import { findCondition } from '../kube/conditions.ts';
import { keyOf, type Pod } from '../kube/objects.ts';
import { hasFinished } from '../kube/pod-state.ts';
import { podName } from './addon-contract.ts';
import type { Blueprint, Blueprints } from './blueprints.ts';
import { currentAttempt, hasOpenAttempt, type QueueCaches } from './caches.ts';
import { needsOf } from './capacity/needs.ts';
import { suits } from './capacity/node-fit.ts';
import type { SurveyedNode } from './capacity/node-survey.ts';
import { isUnschedulable, mainState, stopOf } from './pod/outcome.ts';
import type { Refusal } from './pod/refusal.ts';
import {
  noNeeds,
  plus,
  type Active,
  type Amounts,
  type Entry,
  type Needs,
  type Waiting,
} from './scheduling/model.ts';
import type { Verdict } from './transitions.ts';

/** What the scheduler remembers of an unfinished task. A restart loses it, and with it only some patience. */
export interface Ticket {
  task: Task;
  pod?: Pod | undefined;
  arrival: number;
  queuedAt?: number | undefined;
  blockedSince?: number | undefined;
  hasClaim?: boolean;
  refusal?: (Refusal & { blueprint: Blueprint }) | undefined;
  verdict?: Verdict;
}

/** Turns a namespace's cached objects into the scheduler's terms. */
export class Observer {
  /** By the task's name. */
  readonly tickets = new Map<string, Ticket>();
  readonly #namespace: string;
  readonly #caches: QueueCaches;
  readonly #blueprints: Blueprints;
  #podNeeds = new WeakMap<Pod, Needs>();
  #lastArrival = 0;

  constructor(namespace: string, caches: QueueCaches, blueprints: Blueprints) {
    this.#namespace = namespace;
    this.#caches = caches;
    this.#blueprints = blueprints;
  }

  /** Call with each change of a task, in the order of the watch, which breaks ties within a second. */
  track(name: string, task: Task | undefined): void {
    const ticket = this.tickets.get(name);
    if (!task || task.metadata.deletionTimestamp || isFinished(task.status?.state)) {
      this.tickets.delete(name);
    } else if (ticket && ticket.task.metadata.uid === task.metadata.uid) {
      ticket.task = task;
    } else {
      const second = Date.parse(task.metadata.creationTimestamp ?? '') / 1000;
      this.tickets.set(name, { task, arrival: second * 2 ** 20 + (this.#lastArrival++ % 2 ** 20) });
    }
  }

  /** The API server's word that a quota is full holds only until that quota changes. */
  retryQuotaRefusals(): void {
    for (const { refusal } of this.tickets.values())
      if (refusal?.wait.reason === 'QuotaFull') refusal.retryAt = 0;
  }

  forget(): void {
    this.#blueprints.forget();
    this.#podNeeds = new WeakMap();
  }

  /** What this queue's pods use of the quotas, with those of finished tasks whose sidecars linger. */
  quotaInUse(): Amounts {
    return this.#caches.pods
      .all()
      .filter((pod) => pod.metadata.namespace === this.#namespace && !hasFinished(pod))
      .reduce<Amounts>((sum, pod) => plus(sum, this.#needsOf(pod).quota), {});
  }

  /** The pods that the last observation met, as they are now. */
  pods(): Pod[] {
    return [...this.tickets.values()].flatMap(
      ({ pod }) => (pod && this.#caches.pods.get(pod.metadata)) ?? [],
    );
  }

  observe(
    now: number,
    nodes: ReadonlyMap<string, SurveyedNode>,
  ): { waiting: Waiting[]; active: Active[]; reviewAt: number } {
    const seen = { waiting: [] as Waiting[], active: [] as Active[], reviewAt: Infinity };
    for (const ticket of this.tickets.values()) {
      const { task } = ticket;
      const pods = this.#caches.pods.indexed(keyOf(task.metadata));
      ticket.pod = pods.find(({ metadata }) => metadata.name === podName(task, currentAttempt(task)));
      if (ticket.pod || hasOpenAttempt(task)) {
        seen.active.push(this.#active(ticket, now, nodes));
      } else if (task.spec.hold || task.spec.cancel) {
        Object.assign(ticket, { queuedAt: undefined, blockedSince: undefined, hasClaim: false });
      } else {
        ticket.queuedAt ??= now;
        seen.waiting.push(
          this.#waiting(ticket, now, (time) => (seen.reviewAt = Math.min(seen.reviewAt, time))),
        );
      }
    }
    return seen;
  }

  #waiting(ticket: Ticket, now: number, reviewAt: (time: number) => void): Waiting {
    const { status } = ticket.task;
    const blueprint = this.#blueprints.of(ticket.task, ticket);
    const entry: Waiting = this.#entry(ticket, blueprint.needs, blueprint.addon);
    if (ticket.refusal?.blueprint !== blueprint) ticket.refusal = undefined;
    const retryAt = status?.retryAt ? Date.parse(status.retryAt) : 0;
    if (now < retryAt) {
      reviewAt(retryAt);
      entry.obstacle = { state: 'Ready', reason: status?.reason ?? '', message: status?.message ?? '' };
      entry.benched = status?.reason === 'Unschedulable';
    } else if (ticket.refusal && now < ticket.refusal.retryAt) {
      reviewAt(ticket.refusal.retryAt);
      entry.obstacle = ticket.refusal.wait;
      entry.keepsPlace = ticket.refusal.keepsPlace;
    } else {
      entry.obstacle = blueprint.obstacle;
    }
    return entry;
  }

  #active(ticket: Ticket, now: number, nodes: ReadonlyMap<string, SurveyedNode>): Active {
    const { pod, task } = ticket;
    const node = pod?.spec?.nodeName;
    const unschedulable = pod && isUnschedulable(pod);
    if (unschedulable) ticket.blockedSince ??= now;
    if (node) Object.assign(ticket, { blockedSince: undefined, hasClaim: false });
    const lacksRoom =
      unschedulable && /Insufficient |Too many pods/.test(findCondition(pod, 'PodScheduled')?.message ?? '');
    const suitable = (spec: Pod['spec']): string[] =>
      lacksRoom && spec
        ? [...nodes].filter(([, surveyed]) => suits(surveyed.node, spec)).map(([name]) => name)
        : [];
    return {
      ...this.#entry(ticket, pod && !hasFinished(pod) ? this.#needsOf(pod) : noNeeds, task.status?.addon),
      node,
      podCreatedAt: Date.parse(pod?.metadata.creationTimestamp ?? '') || now,
      stopping:
        !pod ||
        hasFinished(pod) ||
        Boolean(pod.metadata.deletionTimestamp ?? stopOf(pod) ?? mainState(pod)?.terminated),
      suitableNodes: unschedulable ? suitable(pod.spec) : undefined,
    };
  }

  #entry(
    { task: { metadata, spec }, arrival, blockedSince, hasClaim }: Ticket,
    needs: Needs,
    addon: string | undefined,
  ): Entry {
    const kind =
      spec.kind === undefined
        ? undefined
        : this.#caches.kinds.get({ namespace: this.#namespace, name: spec.kind });
    return {
      name: metadata.name,
      priority: spec.priority ?? kind?.spec.priority ?? 0,
      arrival,
      kind: spec.kind,
      addon: spec.addon ?? addon,
      subject: spec.subject,
      isolated: spec.policy.isolated,
      preemptEnabled: spec.policy.preemptEnabled,
      preemptExempt: spec.policy.preemptExempt,
      needs,
      blockedSince,
      hasClaim,
    };
  }

  #needsOf(pod: Pod): Needs {
    const needs =
      this.#podNeeds.get(pod) ??
      (pod.spec ? needsOf(pod.spec, this.#caches.quotas.indexed(this.#namespace)) : noNeeds);
    this.#podNeeds.set(pod, needs);
    return needs;
  }
}
