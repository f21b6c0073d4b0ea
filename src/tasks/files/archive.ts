import { stringify } from 'yaml';
import { backoffMs } from '../../kube/clock.ts';
import { messageOf } from '../../kube/errors.ts';
import type { Event, Pod } from '../../kube/objects.ts';
import { containerStatuses } from '../../kube/pod-state.ts';
import type { Runtime } from '../../kube/runtime.ts';
import { noStoreMessage, type Attachments } from '../attachments.ts';
import { ContainerLog } from './container-log.ts';
import type { PodEvents } from './pod-events.ts';
import type { FilesStatus } from './status.ts';

export interface ArchiveParts {
  runtime: Runtime;
  store: Attachments | undefined;
  events: PodEvents;
}

const storeRetryMs = 30 * 60_000;

/** The files of one attempt, from its pod's start until they are in the store. It works in the background. */
export class Archive {
  filesStatus: FilesStatus = {
    reason: 'Storing',
    message: 'The files of the latest attempt are being stored.',
  };
  podEvents: Event[] = [];
  /** When `close` was first called. */
  closedAt: number | undefined;
  /** All is read, so the pod is only needed in case the operator stops. */
  captured = false;
  readonly #runtime: Runtime;
  readonly #store: Attachments | undefined;
  readonly #events: PodEvents;
  readonly #onChange: () => void;
  readonly #logs = new Map<string, ContainerLog>();
  readonly #discarded = new AbortController();
  #closing: Promise<void> | undefined;

  constructor({ runtime, store, events }: ArchiveParts, onChange: () => void) {
    this.#runtime = runtime;
    this.#store = store;
    this.#events = events;
    this.#onChange = onChange;
  }

  /** Follows the log of each container that runs. */
  observe(pod: Pod): void {
    if (!this.#store || this.closedAt !== undefined) return;
    for (const { name, state } of containerStatuses(pod)) if (state?.running) this.#logOf(pod, name).follow();
  }

  close(pod: Pod, owner: { uid: string; attempt: number }): void {
    this.closedAt ??= this.#runtime.clock.now();
    this.#closing ??= this.#close(pod, owner)
      .catch((error: unknown) => this.#report({ reason: 'NotStored', message: messageOf(error) }))
      .finally(() => this.#discardLogs());
  }

  async discard(): Promise<void> {
    this.#discarded.abort();
    await (this.#closing ?? this.#discardLogs());
  }

  async #close(pod: Pod, { uid, attempt }: { uid: string; attempt: number }): Promise<void> {
    const { clock } = this.#runtime;
    const store = this.#store;
    const [lost, podEvents] = await Promise.all([
      store ? this.#finishLogs(pod) : ([] as string[]),
      this.#events.of(pod),
    ]);
    this.podEvents = podEvents;
    this.captured = true;
    this.#onChange();
    if (!store) return this.#report({ reason: 'NoObjectStore', message: noStoreMessage });

    const description = Buffer.from(podYaml(pod, this.podEvents));
    const logs = [...this.#logs].filter(([name]) => !lost.includes(name));
    const giveUpAt = clock.now() + storeRetryMs;
    for (let failures = 1; !this.#discarded.signal.aborted; failures++) {
      try {
        await Promise.all([
          store.putForAttempt(uid, attempt, 'pod.yaml', description),
          ...logs.map(([name, log]) => store.putForAttempt(uid, attempt, `${name}.log`, log.body())),
        ]);
        const attached = await store.list(uid);
        return this.#report(
          lost.length === 0
            ? { reason: 'Stored', message: 'The files of the latest attempt are stored.', attached }
            : {
                reason: 'LogLost',
                message: `The node gave no log for: ${lost.join(', ')}. The other files are stored.`,
                attached,
              },
        );
      } catch (error) {
        if (clock.now() >= giveUpAt) throw error;
        this.#report({
          reason: 'StoreUnavailable',
          message: `The files will be stored later. ${messageOf(error)}`,
        });
        await clock.sleep(backoffMs(failures, { firstMs: 500 }), this.#discarded.signal);
      }
    }
  }

  /** Returns the containers whose log is lost. */
  async #finishLogs(pod: Pod): Promise<string[]> {
    const lost = containerStatuses(pod).map(async ({ name, state, lastState }) => {
      const crashed = lastState?.terminated && { ...lastState.terminated, previous: !state?.waiting };
      const run = crashed ?? state?.terminated ?? state?.running;
      if (!run?.startedAt) return [];
      return (await this.#logOf(pod, name).finish(run)) ? [] : [name];
    });
    return (await Promise.all(lost)).flat();
  }

  #logOf({ metadata }: Pod, container: string): ContainerLog {
    const { client, clock } = this.#runtime;
    const log =
      this.#logs.get(container) ??
      new ContainerLog({ client, clock, signal: this.#discarded.signal }, metadata, container);
    this.#logs.set(container, log);
    return log;
  }

  async #discardLogs(): Promise<void> {
    await Promise.allSettled([...this.#logs.values()].map((log) => log.discard()));
  }

  #report(filesStatus: FilesStatus): void {
    this.filesStatus = filesStatus;
    this.#onChange();
  }
}

export function timeOf({ lastTimestamp, series, eventTime, metadata }: Event): string {
  const time = lastTimestamp ?? series?.lastObservedTime ?? eventTime ?? metadata.creationTimestamp ?? '';
  return time.replace(/\.\d+/, '');
}

/** The pod as it ended, then a second document with its events. */
function podYaml(pod: Pod, podEvents: Event[]): string {
  const history = podEvents.map((event) => {
    const { type, reason, message, count = 1 } = event;
    return { time: timeOf(event), type, reason, message, count };
  });
  return [{ apiVersion: 'v1', kind: 'Pod', ...pod }, { events: history }]
    .map((document) => stringify(document, { version: '1.1', aliasDuplicateObjects: false }))
    .join('---\n');
}
