import { createHash } from 'node:crypto';
import type { Logger } from 'pino';
import { backoffMs, timestamp, type Clock } from '../../kube/clock.ts';
import type { Mirror } from './mirror.ts';
import { toProblem } from './problem.ts';
import type { SourceProblem, SourceSettings, SourceStatus } from './protocol.ts';
import type { Snapshot } from './snapshot.ts';
import type { Listing, Source } from './sources/source.ts';
import type { ParseResults } from './store/airflow-tables.ts';
import type { Pointer, SnapshotStore } from './store/snapshots.ts';

export interface BundleParts {
  source: Source;
  mirror: Mirror;
  store: SnapshotStore;
  clock: Clock;
  log: Logger;
  networkHint?: string | undefined;
  /** Called when `status` may have changed. */
  onStatus: () => void;
  /** Called when another snapshot has become current, by this server's doing or another's. */
  onVersion: (version: string) => void;
}

const syncTimeoutMs = 30 * 60_000;
/** Longer than two servers overlap in a rollout. */
const giveWayMs = 2 * 60_000;

/** One source, and the Airflow bundle of the same name: keeps the store's pointer on the source's latest state. */
export class Bundle {
  readonly name: string;
  readonly #parts: BundleParts;
  readonly #intervalMs: number;
  readonly #origin: string;
  #pointer: Pointer | undefined;
  #reads = { begun: 0, applied: 0 };
  #mirrored: { listing: Listing; snapshot: Snapshot } | undefined;
  #ownedPointer = false;
  #displacedAt: number | undefined;
  #failures = 0;
  #problem: SourceProblem | undefined;
  #lastSuccessAt: number | undefined;
  #syncRequest: string | undefined;
  #parsed: ParseResults = { count: 0, importErrors: [] };

  constructor({ name, intervalSeconds, maxBytes: _, ...origin }: SourceSettings, parts: BundleParts) {
    this.name = name;
    this.#parts = parts;
    this.#intervalMs = intervalSeconds * 1000;
    this.#origin = createHash('sha256').update(JSON.stringify(origin)).digest('hex');
  }

  get status(): SourceStatus {
    const pointer = this.#pointer;
    return {
      name: this.name,
      version: pointer?.version,
      revision: pointer?.revision,
      syncedAt: pointer && timestamp(pointer.syncedAt.getTime()),
      lastSuccessAt: this.#lastSuccessAt === undefined ? undefined : timestamp(this.#lastSuccessAt),
      problem: this.#problem,
      syncRequest: this.#syncRequest,
      ...this.#parsed,
    };
  }

  /** The stored version, so that overlapping servers agree; the last one seen if the database is slow or away. */
  async currentVersion(): Promise<string | undefined> {
    const answered = new AbortController();
    await Promise.race([this.readPointer().catch(() => {}), this.#parts.clock.sleep(1000, answered.signal)]);
    answered.abort();
    return this.#pointer?.version;
  }

  async readPointer(): Promise<Pointer | undefined> {
    const read = ++this.#reads.begun;
    const pointer = await this.#parts.store.current(this.name);
    // An answer that was overtaken must not turn the status back.
    if (read < this.#reads.applied) return pointer;
    this.#reads.applied = read;
    const moved = pointer && pointer.version !== this.#pointer?.version;
    this.#pointer = pointer;
    if (moved) this.#parts.onVersion(pointer.version);
    this.#parts.onStatus();
    return pointer;
  }

  noteParsed(results: ParseResults): void {
    this.#parsed = results;
    this.#parts.onStatus();
  }

  noteAnswered(syncRequest: string): void {
    this.#syncRequest = syncRequest;
    this.#parts.onStatus();
  }

  /** Syncs once and records the outcome. Returns how long to wait until the next time. */
  async sync(signal: AbortSignal): Promise<number> {
    const { clock, log, networkHint, onStatus } = this.#parts;
    try {
      await withDeadline(signal, syncTimeoutMs, async (bounded) => {
        while (!(await this.#publishLatest(bounded))) bounded.throwIfAborted();
      });
      [this.#problem, this.#failures, this.#lastSuccessAt] = [undefined, 0, clock.now()];
      return this.#intervalMs;
    } catch (error) {
      if (signal.aborted) return 0;
      const problem = toProblem(error, networkHint);
      if (problem.message !== this.#problem?.message)
        log.warn({ reason: problem.reason, err: error }, 'Sync failed');
      this.#problem = problem;
      return backoffMs(++this.#failures, { firstMs: 1000, longestMs: Math.min(this.#intervalMs, 30_000) });
    } finally {
      onStatus();
    }
  }

  /** False if another server published first, which calls for a fresh look at the source. */
  async #publishLatest(signal: AbortSignal): Promise<boolean> {
    const { source, mirror, store, log } = this.#parts;
    const replaces = await this.readPointer();
    if (this.#givesWayTo(replaces)) return true;

    const listing = await source.list(signal);
    if (this.#mirrored?.listing !== listing) {
      this.#mirrored = undefined;
      this.#mirrored = { listing, snapshot: await mirror.update(listing, signal) };
    }
    const { snapshot } = this.#mirrored;
    const [origin, revision] = [this.#origin, listing.revision ?? snapshot.version.slice(0, 12)];
    if (
      replaces?.version !== snapshot.version ||
      replaces.revision !== revision ||
      replaces.origin !== origin
    ) {
      const pathOf = (digest: string) => mirror.pathOf(digest);
      if (!(await store.publish({ bundle: this.name, snapshot, revision, origin, replaces, pathOf })))
        return false;
      log.info({ revision, version: snapshot.version, files: snapshot.files.length }, 'Published a snapshot');
      await this.readPointer();
    }
    [this.#ownedPointer, this.#displacedAt] = [true, undefined];
    return true;
  }

  /**
   * A server with other settings that took the pointer from us is our successor in a rollout. Taking it back
   * would flip Airflow between old and new code, so we do that only if we outlive the overlap.
   */
  #givesWayTo(pointer: Pointer | undefined): boolean {
    if (!this.#ownedPointer || !pointer || pointer.origin === this.#origin) return false;
    const now = this.#parts.clock.now();
    return now - (this.#displacedAt ??= now) < giveWayMs;
  }
}

// Not AbortSignal.any, which on Node 20 leaks an entry in the long-lived signal at every call.
async function withDeadline(parent: AbortSignal, ms: number, work: (signal: AbortSignal) => Promise<void>) {
  const controller = new AbortController();
  const abort = () => controller.abort();
  const timer = setTimeout(abort, ms);
  parent.addEventListener('abort', abort);
  try {
    await work(controller.signal);
  } finally {
    clearTimeout(timer);
    parent.removeEventListener('abort', abort);
  }
}
