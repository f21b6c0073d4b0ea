import { backoffMs, type Clock } from './clock.ts';
import { FairQueue } from './fair-queue.ts';

/** Brings one key to its desired state. A throw means retry with backoff. */
export type Reconcile = (key: string) => Promise<{ requeueAfterMs?: number | undefined } | void>;

export interface WorkQueueOptions {
  reconcile: Reconcile;
  concurrency: number;
  clock: Clock;
  signal: AbortSignal;
  onError: (key: string, error: unknown) => void;
}

/**
 * Namespaces take turns, and each one's keys (`namespace/name`) run in arrival order.
 * No key runs twice at once: one that is added during its run runs once more.
 */
export class WorkQueue {
  readonly #options: WorkQueueOptions;
  readonly #waiting = new FairQueue<string>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #failures = new Map<string, number>();
  readonly #timers = new Map<string, AbortController>();
  #started = false;

  constructor(options: WorkQueueOptions) {
    this.#options = options;
    options.signal.addEventListener('abort', () => this.#timers.forEach((timer) => timer.abort()), {
      once: true,
    });
  }

  get depth(): number {
    return this.#waiting.length;
  }

  add(key: string): void {
    const [namespace = key] = key.split('/', 1);
    this.#waiting.add(namespace, key);
    // Deferred, so that a burst of events makes one run.
    if (this.#started) queueMicrotask(() => this.#dispatch());
  }

  /** Nothing runs until this is called, so that no reconcile sees an unsynced cache. */
  start(): void {
    this.#started = true;
    this.#dispatch();
  }

  /** Resolves when nothing runs. */
  async idle(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running.values());
  }

  #dispatch(): void {
    const { concurrency, signal } = this.#options;
    while (!signal.aborted && this.#running.size < concurrency) {
      const key = this.#waiting.take((candidate) => !this.#running.has(candidate));
      if (key === undefined) return;
      const run = this.#run(key).finally(() => {
        this.#running.delete(key);
        this.#dispatch();
      });
      this.#running.set(key, run);
    }
  }

  async #run(key: string): Promise<void> {
    this.#timers.get(key)?.abort();
    this.#timers.delete(key);
    try {
      const result = await this.#options.reconcile(key);
      this.#failures.delete(key);
      if (result?.requeueAfterMs !== undefined) this.#addAfter(key, result.requeueAfterMs);
    } catch (error) {
      if (this.#options.signal.aborted) return;
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      this.#options.onError(key, error);
      this.#addAfter(key, backoffMs(failures));
    }
  }

  #addAfter(key: string, ms: number): void {
    if (this.#options.signal.aborted) return;
    const timer = new AbortController();
    this.#timers.set(key, timer);
    void this.#options.clock.sleep(ms, timer.signal).then(() => {
      if (!timer.signal.aborted) this.add(key);
    });
  }
}
