import type { SourceStatus } from '../../programs/dag-server/protocol.ts';
import { backoffMs } from '../../kube/clock.ts';
import { messageOf } from '../../kube/errors.ts';
import type { Runtime } from '../../kube/runtime.ts';
import type { DagServerAddress, PodClients } from './client.ts';

interface Subscription {
  server: DagServerAddress;
  /** A request that some source has yet to answer. */
  syncRequest: string | undefined;
}

interface Feed {
  server: DagServerAddress;
  stop: AbortController;
  /** The last request that was passed on. */
  asked?: string;
  news?: SourceStatus[];
  /** From the latest answer, news or not, of this server or the one before it. */
  heard?: SourceStatus[] | undefined;
  silent?: boolean;
}

/** So that a restarted operator reports what is so, and not for a moment that it doesn't know. */
const firstAnswerMs = 3000;
/** At least ten seconds of attempts, which outlasts a restart. */
const failuresUntilSilent = 10;

/** Follows each cluster's DAG server by long polling, so that reconciles read its state as they read any cache. */
export class DagServerWatches {
  readonly #runtime: Runtime;
  readonly #podClients: PodClients;
  readonly #wake: (key: string) => void;
  readonly #feeds = new Map<string, Feed>();

  constructor(runtime: Runtime, podClients: PodClients, wake: (key: string) => void) {
    this.#runtime = runtime;
    this.#podClients = podClients;
    this.#wake = wake;
    runtime.signal.addEventListener('abort', () => this.#feeds.forEach(({ stop }) => stop.abort()), {
      once: true,
    });
  }

  async latest(key: string, { server, syncRequest }: Subscription): Promise<SourceStatus[] | undefined> {
    const old = this.#feeds.get(key);
    const sameServer = old?.server.ip === server.ip && old.server.token === server.token;
    const feed = sameServer ? old : await this.#subscribe(key, server);
    if (syncRequest && syncRequest !== feed.asked) void this.#requestSync(key, feed, syncRequest);
    return feed.news;
  }

  /** Whether the server has stopped answering, so that its last news may be out of date. */
  isSilent(key: string): boolean {
    return this.#feeds.get(key)?.silent ?? false;
  }

  /** Unlike the news, it follows syncs that find no change, since every long poll ends in an answer. */
  lastHeard(key: string, source: string): SourceStatus | undefined {
    return this.#feeds.get(key)?.heard?.find(({ name }) => name === source);
  }

  forget(key: string): void {
    this.#feeds.get(key)?.stop.abort();
    this.#feeds.delete(key);
  }

  async #subscribe(key: string, server: DagServerAddress): Promise<Feed> {
    const old = this.#feeds.get(key);
    old?.stop.abort();
    this.#runtime.signal.throwIfAborted();
    const feed: Feed = { server, stop: new AbortController(), heard: old?.heard };
    this.#feeds.set(key, feed);
    const answered = new AbortController();
    void this.#follow(key, feed, () => answered.abort());
    await this.#runtime.clock.sleep(firstAnswerMs, answered.signal);
    return feed;
  }

  /** The answer comes through the long poll, source by source, so a slow one holds up no other. */
  async #requestSync(key: string, feed: Feed, request: string): Promise<void> {
    const { clock, log } = this.#runtime;
    const { signal } = feed.stop;
    feed.asked = request;
    for (let failures = 1; !signal.aborted && feed.asked === request; failures++) {
      try {
        await this.#podClients.syncDags(feed.server, request, signal);
        return;
      } catch (error) {
        log.debug({ key, error: messageOf(error) }, 'the DAG server did not finish a sync request');
        await clock.sleep(backoffMs(failures, { longestMs: 3000 }), signal);
      }
    }
  }

  async #follow(key: string, feed: Feed, onAnswer: () => void): Promise<void> {
    const { clock, log } = this.#runtime;
    const { signal } = feed.stop;
    let etag: string | undefined;
    let failures = 0;
    while (!signal.aborted) {
      try {
        const status = await this.#podClients.dagStatus(feed.server, etag, signal);
        failures = 0;
        feed.heard = status.sources;
        if (status.etag === etag) continue;
        etag = status.etag;
        feed.news = status.sources;
        feed.silent = false;
        this.#wake(key);
        onAnswer();
      } catch (error) {
        log.debug({ key, error: messageOf(error) }, 'the DAG server did not answer');
        onAnswer();
        if (++failures === failuresUntilSilent) {
          feed.silent = true;
          etag = undefined;
          this.#wake(key);
        }
        await clock.sleep(backoffMs(failures, { longestMs: 3000 }), signal);
      }
    }
  }
}
