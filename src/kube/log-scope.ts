import { AsyncLocalStorage } from 'node:async_hooks';
import type { Write, RequestTarget } from './writes.ts';

/** What the running code works for: one reconcile, or a runtime's background. The client and the logger both ask. */
export interface LogScope {
  /** Added to every line that is logged in this scope. */
  readonly fields: Readonly<Record<string, string>>;
  /** Takes over work that is no part of this scope, or that outlives it. Absent in the background itself. */
  readonly background?: LogScope;
  readonly ended?: boolean;
  /** The resource versions that an object is known to have had. A write that returns one of them changed nothing. */
  knownVersions(target: RequestTarget): string[];
  onVersion?(target: RequestTarget, resourceVersion: string): void;
  onWrite(write: Write): void;
}

const storage = new AsyncLocalStorage<LogScope>();

export function currentScope(): LogScope | undefined {
  const scope = storage.getStore();
  // Timers and loops keep the async context of the reconcile that started them.
  return scope?.ended ? scope.background : scope;
}

export function runInScope<T>(scope: LogScope, work: () => T): T {
  return storage.run(scope, work);
}

/** For work that a reconcile may trigger, but that isn't its own. */
export function outsideReconcile<T>(work: () => T): T {
  const background = storage.getStore()?.background;
  return background ? storage.run(background, work) : work();
}
