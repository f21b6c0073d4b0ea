import { Fault, isFault } from '../../fault.ts';
import { digest } from '../../kube/digest.ts';
import { outsideReconcile } from '../../kube/log-scope.ts';
import type { Runtime } from '../../kube/runtime.ts';
import { storageReasons } from '../../storage/reasons.ts';

type Check<T> = (signal: AbortSignal) => Promise<T>;
type Result<T> = { value: T } | { fault: Fault };

interface Entry<T = unknown> {
  inputs: string;
  check: Check<T>;
  everyMs: number;
  result: Promise<Result<T>>;
  asked: boolean;
  stop: AbortController;
}

const repeatMs = { afterSuccess: 60_000, afterFault: 5000 };
const timeoutMs = 30_000;

/** Asks stores and servers what no watch reports, in the background, so that reconciles read the answers as they read any cache. */
export class PeriodicChecks {
  readonly #runtime: Runtime;
  readonly #wake: (cluster: string) => void;
  readonly #clusters = new Map<string, Map<string, Entry>>();

  constructor(runtime: Runtime, wake: (cluster: string) => void) {
    this.#runtime = runtime;
    this.#wake = wake;
    runtime.signal.addEventListener(
      'abort',
      () => this.#clusters.forEach((_, cluster) => this.forget(cluster)),
      {
        once: true,
      },
    );
  }

  /** Gives the check's last value, or throws its last Fault. It waits for the check only if the inputs are new. */
  async latest<T>(
    cluster: string,
    name: string,
    inputs: unknown,
    check: Check<T>,
    everyMs = repeatMs.afterSuccess,
  ): Promise<T> {
    this.#runtime.signal.throwIfAborted();
    const entries = this.#clusters.get(cluster) ?? new Map<string, Entry>();
    this.#clusters.set(cluster, entries);
    let entry = entries.get(name) as Entry<T> | undefined;
    if (entry?.inputs !== digest(inputs)) {
      entry?.stop.abort();
      const started = {
        inputs: digest(inputs),
        check,
        everyMs,
        result: attempt(check),
        asked: true,
        stop: new AbortController(),
      };
      entries.set(name, started);
      started.result.then(
        () => outsideReconcile(() => this.#repeat(cluster, started)),
        () => entries.delete(name),
      );
      entry = started;
    }
    const result = await Object.assign(entry, { check, asked: true }).result;
    if ('fault' in result) throw result.fault;
    return result.value;
  }

  /** Call it after each reconcile: it ends the checks that no step asked for. */
  endUnasked(cluster: string): void {
    const entries = this.#clusters.get(cluster);
    for (const [name, entry] of entries ?? []) {
      if (!entry.asked) {
        entry.stop.abort();
        entries?.delete(name);
      }
      entry.asked = false;
    }
  }

  forget(cluster: string): void {
    this.#clusters.get(cluster)?.forEach(({ stop }) => stop.abort());
    this.#clusters.delete(cluster);
  }

  async #repeat<T>(cluster: string, entry: Entry<T>): Promise<void> {
    const { clock, log } = this.#runtime;
    const { signal } = entry.stop;
    for (;;) {
      const last = await entry.result;
      await clock.sleep('fault' in last ? repeatMs.afterFault : entry.everyMs, signal);
      if (signal.aborted) return;
      const next = await attempt(entry.check).catch((err: unknown) => {
        log.warn({ err, key: cluster }, 'check failed');
        return last;
      });
      entry.result = Promise.resolve(next);
      if (summary(next) !== summary(last)) this.#wake(cluster);
    }
  }
}

async function attempt<T>(check: Check<T>): Promise<Result<T>> {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    return { value: await check(signal) };
  } catch (error) {
    if (isFault(error)) return { fault: error };
    if (!signal.aborted) throw error;
    return {
      fault: new Fault(
        storageReasons.StorageError,
        `The object store gave no answer in ${timeoutMs / 1000} s.`,
      ),
    };
  }
}

const summary = (result: Result<unknown>): string =>
  digest('fault' in result ? result.fault.message : result);
