import { randomBytes } from 'node:crypto';
import type { Logger } from 'pino';
import { hasStatus } from './errors.ts';
import { runInScope, type LogScope } from './log-scope.ts';
import type { Write, RequestTarget } from './writes.ts';

const maxListedWrites = 20;

interface ReconcileLogContext {
  log: Logger;
  /** Once it aborts, failures are expected. */
  signal: AbortSignal;
  background: LogScope;
}

/** The scope of what runs outside any reconcile, such as a watch's listeners. Each write there gets its own line. */
export function backgroundScope(log: Logger, cachedVersions: LogScope['knownVersions']): LogScope {
  return {
    fields: {},
    knownVersions: cachedVersions,
    onWrite(write) {
      if (write.kind !== 'Event') log.info({ writes: [write], writeCount: 1 }, 'wrote outside a reconcile');
    },
  };
}

/** Collects what one reconcile writes, and logs it as one line. */
export class ReconcileLog implements LogScope {
  readonly fields: LogScope['fields'];
  readonly background: LogScope;
  ended = false;
  readonly #context: ReconcileLogContext;
  readonly #writes: Write[] = [];
  #writeCount = 0;
  /** The latest resource version in a response to this reconcile, by object. */
  readonly #versions = new Map<string, string>();

  constructor(context: ReconcileLogContext, controller: string, object: string) {
    this.#context = context;
    this.background = context.background;
    this.fields = { controller, object, reconcileId: randomBytes(8).toString('hex') };
  }

  async run<T>(reconcile: () => Promise<T>): Promise<T> {
    const { log, signal } = this.#context;
    const startedAt = performance.now();
    const summary = (): object => ({
      ...this.fields,
      durationMs: Math.round(performance.now() - startedAt),
      writes: this.#writes,
      writeCount: this.#writeCount,
    });
    try {
      const result = await runInScope(this, reconcile);
      if (this.#writeCount > 0) log.info(summary(), 'reconciled');
      return result;
    } catch (error) {
      // A conflict only means that the cache was stale.
      const expected = signal.aborted || hasStatus(error, 409);
      if (expected) log[this.#writeCount > 0 ? 'info' : 'debug'](summary(), 'reconcile interrupted');
      else log.error({ ...summary(), err: error }, 'reconcile failed');
      throw error;
    } finally {
      this.ended = true;
      this.#versions.clear();
    }
  }

  knownVersions(target: RequestTarget): string[] {
    const seen = this.#versions.get(idOf(target));
    return [...this.background.knownVersions(target), ...(seen ? [seen] : [])];
  }

  onVersion(target: RequestTarget, resourceVersion: string): void {
    this.#versions.set(idOf(target), resourceVersion);
  }

  onWrite(write: Write): void {
    // The reconcile sent the request, and didn't wait for the response.
    if (this.ended) this.#context.log.info({ ...this.fields, writes: [write], writeCount: 1 }, 'wrote late');
    else if (++this.#writeCount <= maxListedWrites) this.#writes.push(write);
  }
}

function idOf({ apiVersion, plural, namespace, name }: RequestTarget): string {
  return [apiVersion, plural, namespace, name].join('/');
}
