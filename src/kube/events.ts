import { randomBytes } from 'node:crypto';
import type { Logger } from 'pino';
import type { KubeClient } from './client.ts';
import { timestamp, type Clock } from './clock.ts';
import { messageOf } from './errors.ts';
import { FairQueue } from './fair-queue.ts';
import type { Event, KubeObject } from './objects.ts';
import { events } from './resources.ts';

export interface EventInput {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

const longestMessage = 1024;
const longestBacklog = 1000;
/** How many Events of a namespace may wait even when others have filled the backlog. */
const reservedBacklog = 25;

/**
 * Writes Events in the background, each namespace's in order.
 * They are a courtesy: a failure drops one, and so does a flood in its own namespace.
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
    const home = namespace ?? 'default';
    if (this.#backlog.length >= longestBacklog && this.#backlog.lengthOf(home) >= reservedBacklog) return;
    const now = this.#context.clock.now();
    this.#backlog.add(home, {
      metadata: {
        name: `${name.slice(0, 200)}.${now.toString(16)}${randomBytes(4).toString('hex')}`,
        namespace: home,
      },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      type,
      reason,
      message: message.slice(0, longestMessage),
      source: { component: 'plenum' },
      firstTimestamp: timestamp(now),
      lastTimestamp: timestamp(now),
      count: 1,
    });
    if (!this.#writing) void this.#writeBacklog();
  }

  async #writeBacklog(): Promise<void> {
    const { client, log } = this.#context;
    this.#writing = true;
    for (let event = this.#backlog.take(); event; event = this.#backlog.take())
      await client
        .create(events, event)
        .catch((error) => log.debug({ error: messageOf(error) }, 'event dropped'));
    this.#writing = false;
  }
}
