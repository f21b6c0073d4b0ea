import { systemClock, type Clock } from '../kube/clock.ts';
import { KubeError, messageOf } from '../kube/errors.ts';
import { Failure } from './failure.ts';

/** Something that may pass by itself, such as a server that is restarting. */
export class Outage extends Failure {}

/** Without one, a wait lasts until it is interrupted. */
type Limit = { seconds: number; timedOut: () => Failure } | { seconds?: never; timedOut?: never };

export type Wait = Limit & {
  everyMs?: number;
  /** Shows each outage that the wait tolerates. */
  progress?: { detail(text: string): void };
  clock?: Clock;
};

const longestOutageMs = 90_000;

/** Repeats `check` until it returns a value. An `Outage` is tolerated for a while; any other error ends the wait. */
export async function waitFor<T>(
  check: () => Promise<T | undefined>,
  { seconds = Infinity, timedOut, everyMs = 300, progress, clock = systemClock }: Wait,
): Promise<T> {
  const deadline = clock.now() + seconds * 1000;
  let answeredAt = clock.now();
  for (;;) {
    try {
      const found = await check();
      if (found !== undefined) return found;
      answeredAt = clock.now();
    } catch (error) {
      if (!isTransient(error) || clock.now() >= Math.min(deadline, answeredAt + longestOutageMs)) throw error;
      progress?.detail(messageOf(error));
    }
    if (timedOut && clock.now() >= deadline) throw timedOut();
    await clock.sleep(everyMs);
  }
}

function isTransient(error: unknown): boolean {
  if (error instanceof KubeError) return error.status >= 500 || error.status === 429;
  return error instanceof Outage || (error instanceof Error && 'code' in error);
}
