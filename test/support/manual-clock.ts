import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../../src/kube/clock.ts';

/** A clock that moves only when the test moves it. */
export class ManualClock implements Clock {
  #now = Date.UTC(2030, 0);
  /** How far the wall clock has been set from the time that has passed. */
  step = 0;
  readonly #alarms = new Map<() => void, number>();

  get sleepers(): number {
    return this.#alarms.size;
  }

  now(): number {
    return this.#now + this.step;
  }

  monotonic(): number {
    return this.#now;
  }

  sleep(ms: number, signal?: AbortSignal): Promise<void> {
    if (signal?.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = () => {
        this.#alarms.delete(wake);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      this.#alarms.set(wake, this.#now + ms);
      signal?.addEventListener('abort', wake);
    });
  }

  /** Time passes and no timer fires, as for a process that was frozen. */
  jump(ms: number): void {
    this.#now += ms;
  }

  /** Wakes the sleepers that are due, and lets them run. */
  async advance(ms: number): Promise<void> {
    this.jump(ms);
    for (const [wake, due] of this.#alarms) if (due <= this.#now) wake();
    await setImmediate();
  }
}
