import { hash } from 'node:crypto';
import type { LogEntry } from './log-format.ts';

/** A printed line is stamped once for the pod's log and once for the stored one. */
const stampsDifferMs = 100;

/**
 * Tells what is new in each read of a growing log. Positions can't: the pod's log has other lines than the stored one,
 * and loses its beginning once it is long.
 */
export class SeenEntries {
  /** The time of the latest. */
  newestAt = -Infinity;
  readonly #counts = new Map<string, number>();

  get isEmpty(): boolean {
    return this.#counts.size === 0;
  }

  /** Call it for each read. What it returns takes that read's entries in order, and says whether each is new. */
  nextRead(): (entry: LogEntry) => boolean {
    const laterThan = this.newestAt + stampsDifferMs;
    const inRead = new Map<string, number>();
    return ({ event, timestamp }) => {
      const key = hash('sha1', event, 'base64');
      const [seen, occurrence] = [this.#counts.get(key) ?? 0, (inRead.get(key) ?? 0) + 1];
      inRead.set(key, occurrence);
      const at = timestamp ? Date.parse(timestamp) : -Infinity;
      if (occurrence <= seen && at <= laterThan) return false;
      this.#counts.set(key, seen + 1);
      this.newestAt = Math.max(this.newestAt, at);
      return true;
    };
  }
}
