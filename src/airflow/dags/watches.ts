import { backoffMs } from '../../kube/clock.ts';
import { messageOf } from '../../kube/errors.ts';
import type { Runtime } from '../../kube/runtime.ts';
import type {
  DagServerStatus,
  DatabaseStatus,
  RunningTask,
  SourceStatus,
} from '../../programs/dag-server/protocol.ts';
import type { DagServerAddress, DagServerClient, GateCalls } from './client.ts';

/** A DAG server that has answered. */
export interface DagServerLink extends GateCalls {
  status: DagServerStatus;
}

interface Watch {
  server: DagServerAddress;
  stop: AbortController;
  /** The last sync request that was sent to the server. */
  sentRequest?: string;
  /** From the last answer with a new etag. */
  lastChange?: DagServerStatus;
  /** From the latest answer, changed or not, of this server or the one that it replaced. */
  lastAnswer?: SourceStatus[] | undefined;
  /** What `readFile` gave. A snapshot never changes. */
  files: Map<string, Buffer | undefined>;
  unreachable?: boolean;
}

/** How long a reconcile waits for a new watch's first answer, so that an operator restart doesn't flap the status. */
const firstAnswerMs = 3000;
/** At least ten seconds of attempts, which outlasts a restart. */
const failuresUntilUnreachable = 10;
const rememberedFiles = 64;

/** Follows each cluster's DAG server by long polling, so that reconciles read its state as they read any cache. */
export class DagServerWatches {
  readonly #runtime: Runtime;
  readonly #client: DagServerClient;
  readonly #wake: (key: string) => void;
  readonly #watches = new Map<string, Watch>();

  constructor(runtime: Runtime, client: DagServerClient, wake: (key: string) => void) {
    this.#runtime = runtime;
    this.#client = client;
    this.#wake = wake;
    runtime.signal.addEventListener('abort', () => this.#watches.forEach(({ stop }) => stop.abort()), {
      once: true,
    });
  }

  async link(key: string, server: DagServerAddress): Promise<DagServerLink | undefined> {
    const old = this.#watches.get(key);
    const sameServer = old?.server.ip === server.ip && old.server.token === server.token;
    const { lastChange, files, stop } = sameServer ? old : await this.#subscribe(key, server);
    if (!lastChange) return undefined;
    const calls = this.#client.gateCalls(server, stop.signal);
    const readFile: GateCalls['readFile'] = async (...file) => {
      const id = file.join('/');
      if (files.has(id)) return files.get(id);
      const content = await calls.readFile(...file);
      if (files.size >= rememberedFiles) files.clear();
      files.set(id, content);
      return content;
    };
    return { ...calls, readFile, status: lastChange };
  }

  requestSync(key: string, request: string): void {
    const watch = this.#watches.get(key);
    if (watch && request !== watch.sentRequest) void this.#requestSync(key, watch, request);
  }

  /** Whether the server has stopped answering, so that its link's status may be out of date. */
  isUnreachable(key: string): boolean {
    return this.#watches.get(key)?.unreachable ?? false;
  }

  /** Unlike a link's status, this also reflects syncs that found no change. */
  lastAnswer(key: string, source: string): SourceStatus | undefined {
    return this.#watches.get(key)?.lastAnswer?.find(({ name }) => name === source);
  }

  database(key: string): DatabaseStatus | undefined {
    return this.#watches.get(key)?.lastChange?.database;
  }

  /** According to Airflow's database. Undefined if the server can't say. */
  async runningTasks(key: string): Promise<RunningTask[] | undefined> {
    const watch = this.#watches.get(key);
    return watch && this.#client.runningTasks(watch.server, watch.stop.signal).catch(() => undefined);
  }

  forget(key: string): void {
    this.#watches.get(key)?.stop.abort();
    this.#watches.delete(key);
  }

  async #subscribe(key: string, server: DagServerAddress): Promise<Watch> {
    const old = this.#watches.get(key);
    old?.stop.abort();
    this.#runtime.signal.throwIfAborted();
    const watch: Watch = {
      server,
      stop: new AbortController(),
      lastAnswer: old?.lastAnswer,
      files: new Map(),
    };
    this.#watches.set(key, watch);
    const answered = new AbortController();
    void this.#follow(key, watch, () => answered.abort());
    await this.#runtime.clock.sleep(firstAnswerMs, answered.signal);
    return watch;
  }

  /** The answer comes through the long poll, source by source, so a slow one holds up no other. */
  async #requestSync(key: string, watch: Watch, request: string): Promise<void> {
    const { clock, log } = this.#runtime;
    const { signal } = watch.stop;
    watch.sentRequest = request;
    for (let failures = 1; !signal.aborted && watch.sentRequest === request; failures++) {
      try {
        await this.#client.syncDags(watch.server, request, signal);
        return;
      } catch (error) {
        log.debug({ key, error: messageOf(error) }, 'the DAG server did not finish a sync request');
        await clock.sleep(backoffMs(failures, { longestMs: 3000 }), signal);
      }
    }
  }

  async #follow(key: string, watch: Watch, onAnswer: () => void): Promise<void> {
    const { clock, log } = this.#runtime;
    const { signal } = watch.stop;
    let etag: string | undefined;
    let failures = 0;
    while (!signal.aborted) {
      try {
        const status = await this.#client.dagStatus(watch.server, etag, signal);
        failures = 0;
        watch.lastAnswer = status.sources;
        if (status.etag === etag) continue;
        etag = status.etag;
        watch.lastChange = status;
        watch.unreachable = false;
        this.#wake(key);
        onAnswer();
      } catch (error) {
        log.debug({ key, error: messageOf(error) }, 'the DAG server did not answer');
        onAnswer();
        if (++failures === failuresUntilUnreachable) {
          watch.unreachable = true;
          etag = undefined;
          this.#wake(key);
        }
        await clock.sleep(backoffMs(failures, { longestMs: 3000 }), signal);
      }
    }
  }
}
