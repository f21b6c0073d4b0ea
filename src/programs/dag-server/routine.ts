import type { Clock } from '../../kube/clock.ts';

/** Work that repeats, never two turns at once, and that can be asked to run now. */
export class Routine {
  readonly #turn: () => Promise<number>;
  readonly #clock: Clock;
  #waiting: (() => void)[] = [];
  #rest = new AbortController();
  #stopped = false;

  /** `turn` never throws, and returns how many milliseconds to rest. */
  constructor(turn: () => Promise<number>, clock: Clock) {
    this.#turn = turn;
    this.#clock = clock;
  }

  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.#rest.abort(), { once: true });
    while (!signal.aborted) {
      const served = this.#waiting.splice(0);
      this.#rest = new AbortController();
      const restMs = await this.#turn();
      for (const resolve of served) resolve();
      if (!this.#rest.signal.aborted) await this.#clock.sleep(restMs, this.#rest.signal);
    }
    this.#stopped = true;
    for (const resolve of this.#waiting.splice(0)) resolve();
  }

  /** Resolves after a turn that began after this call, or once the routine stops. Callers share turns. */
  runNow(): Promise<void> {
    if (this.#stopped) return Promise.resolve();
    this.#rest.abort();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }
}
