import { systemClock } from '../src/kube/clock.ts';
import { messageOf } from '../src/kube/errors.ts';
import type { BenchContext } from './benchmark.ts';

export function stopwatch(): () => number {
  const began = performance.now();
  return () => (performance.now() - began) / 1000;
}

/** Runs `work` with a signal that also aborts after that time, and when the work is over. */
export async function within<Given extends BenchContext, T>(
  bench: Given,
  seconds: number,
  work: (bench: Given) => Promise<T>,
): Promise<T> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(new Error(`Not done after ${seconds} s.`)), seconds * 1000);
  try {
    return await work({ ...bench, signal: AbortSignal.any([bench.signal, limit.signal]) });
  } finally {
    clearTimeout(timer);
    limit.abort();
  }
}

/** Repeats `look` until it finds something. A busy server's errors don't end the wait; only the signal does. */
export async function poll<T>(
  { signal }: BenchContext,
  everyMs: number,
  look: () => Promise<T | undefined | false>,
): Promise<T> {
  let lastError = '';
  while (!signal.aborted) {
    try {
      const found = await look();
      if (found) return found;
      lastError = '';
    } catch (error) {
      if (!signal.aborted) lastError = ` The last error: ${messageOf(error)}`;
    }
    await systemClock.sleep(everyMs, signal);
  }
  throw new Error(messageOf(signal.reason) + lastError);
}
