import type { Clock } from '../../kube/clock.ts';

/** Work that repeats, one run at a time, and that can be asked to run now. */
export class PollLoop {
  readonly #work: () => Promise<number>;
  readonly #clock: Clock;
  #waiting: (() => void)[] = [];
  #wake = new AbortController();
  #stopped = false;

  /** `work` never throws, and returns the milliseconds until its next run. */
  constructor(work: () => Promise<number>, clock: Clock) {
    this.#work = work;
    this.#clock = clock;
  }

  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.#wake.abort(), { once: true });
    while (!signal.aborted) {
      const served = this.#waiting.splice(0);
      this.#wake = new AbortController();
      const delayMs = await this.#work();
      for (const resolve of served) resolve();
      if (!this.#wake.signal.aborted) await this.#clock.sleep(delayMs, this.#wake.signal);
    }
    this.#stopped = true;
    for (const resolve of this.#waiting.splice(0)) resolve();
  }

  /** Resolves after a run that began after this call, or once the loop stops. Concurrent callers share a run. */
  runNow(): Promise<void> {
    if (this.#stopped) return Promise.resolve();
    this.#wake.abort();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }
}
