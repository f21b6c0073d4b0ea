import { randomBytes } from 'node:crypto';
import type { Logger } from 'pino';
import type { KubeClient } from './client.ts';
import { timestamp, type Clock } from './clock.ts';
import { FairQueue } from './fair-queue.ts';
import { outsideReconcile } from './log-scope.ts';
import type { Event, KubeObject } from './objects.ts';
import { events } from './resources.ts';

export interface EventInput {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

const maxMessageLength = 1024;
const maxBacklog = 1000;
/** How many Events of a namespace may wait even when others have filled the backlog. */
const reservedBacklog = 25;

/**
 * Writes Events in the background, each namespace's in order.
 * Best effort: an Event is dropped if its write fails, or if its namespace floods the backlog.
 */
export class EventRecorder {
  readonly #context: { client: KubeClient; clock: Clock; log: Logger };
  readonly #backlog = new FairQueue<Event>();
  #writing = false;

  constructor(context: { client: KubeClient; clock: Clock; log: Logger }) {
    this.#context = context;
  }

  record({ apiVersion, kind, metadata }: KubeObject, { type, reason, message }: EventInput): void {
    const { name, namespace, uid } = metadata;
    const eventNamespace = namespace ?? 'default';
    if (this.#backlog.length >= maxBacklog && this.#backlog.lengthOf(eventNamespace) >= reservedBacklog)
      return;
    const now = this.#context.clock.now();
    this.#backlog.add(eventNamespace, {
      metadata: {
        name: `${name.slice(0, 200)}.${now.toString(16)}${randomBytes(4).toString('hex')}`,
        namespace: eventNamespace,
      },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      type,
      reason,
      message: message.slice(0, maxMessageLength),
      source: { component: 'plenum' },
      firstTimestamp: timestamp(now),
      lastTimestamp: timestamp(now),
      count: 1,
    });
    if (!this.#writing) void outsideReconcile(() => this.#writeBacklog());
  }

  async #writeBacklog(): Promise<void> {
    const { client, log } = this.#context;
    this.#writing = true;
    for (let event = this.#backlog.take(); event; event = this.#backlog.take())
      await client.create(events, event).catch((err: unknown) => log.debug({ err }, 'event dropped'));
    this.#writing = false;
  }
}
