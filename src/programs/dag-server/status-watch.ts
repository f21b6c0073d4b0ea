import { createHash } from 'node:crypto';
import type { Clock } from '../../kube/clock.ts';
import { statusPollSeconds, type DagServerStatus, type SourceStatus } from './protocol.ts';

/** The status of all sources, and the long polls that wait for it to change. */
export class StatusWatch {
  readonly #sources: () => SourceStatus[];
  readonly #clock: Clock;
  readonly #watchers = new Map<AbortController, string>();

  constructor(sources: () => SourceStatus[], clock: Clock, shutdown: AbortSignal) {
    this.#sources = sources;
    this.#clock = clock;
    shutdown.addEventListener('abort', () => this.#watchers.forEach((_, watcher) => watcher.abort()));
  }

  read(): DagServerStatus {
    const sources = this.#sources();
    // The etag ignores the time of the last sync, so that a sync that finds no change ends no long poll.
    const state = JSON.stringify(
      sources.map((source) => ({ ...source, lastSuccessAt: !!source.lastSuccessAt })),
    );
    return { etag: createHash('sha256').update(state).digest('hex').slice(0, 16), sources };
  }

  async readAfter(etag: string | undefined): Promise<DagServerStatus> {
    if (etag !== this.read().etag) return this.read();
    const watcher = new AbortController();
    this.#watchers.set(watcher, etag);
    await this.#clock.sleep(statusPollSeconds * 1000, watcher.signal);
    this.#watchers.delete(watcher);
    return this.read();
  }

  wakeWatchers(): void {
    if (this.#watchers.size === 0) return;
    const { etag } = this.read();
    for (const [watcher, seen] of this.#watchers) if (seen !== etag) watcher.abort();
  }
}
