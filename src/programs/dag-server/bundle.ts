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

export interface BundleOptions {
  source: Source;
  mirror: Mirror;
  store: SnapshotStore;
  clock: Clock;
  log: Logger;
  networkHint?: string | undefined;
  /** Called when `status` may have changed. */
  onStatus: () => void;
  /** Called when another snapshot has become current, whichever server published it. */
  onVersion: (version: string) => void;
}

const syncTimeoutMs = 30 * 60_000;
/** An upper bound on how long the old and the new server both run. */
const rolloutOverlapMs = 2 * 60_000;

/** One source, and the Airflow bundle of the same name: publishes the source's latest files as the current snapshot. */
export class Bundle {
  readonly name: string;
  readonly #options: BundleOptions;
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

  constructor({ name, intervalSeconds, maxBytes: _, ...origin }: SourceSettings, options: BundleOptions) {
    this.name = name;
    this.#options = options;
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

  /** The stored version, so that overlapping servers agree; the last one seen if the database is slow or down. */
  async currentVersion(): Promise<string | undefined> {
    const answered = new AbortController();
    await Promise.race([
      this.readPointer().catch(() => {}),
      this.#options.clock.sleep(1000, answered.signal),
    ]);
    answered.abort();
    return this.#pointer?.version;
  }

  async readPointer(): Promise<Pointer | undefined> {
    const read = ++this.#reads.begun;
    const pointer = await this.#options.store.current(this.name);
    // Reads can finish out of order: an older one must not overwrite a newer one.
    if (read < this.#reads.applied) return pointer;
    this.#reads.applied = read;
    const moved = pointer && pointer.version !== this.#pointer?.version;
    this.#pointer = pointer;
    if (moved) this.#options.onVersion(pointer.version);
    this.#options.onStatus();
    return pointer;
  }

  setParseResults(results: ParseResults): void {
    this.#parsed = results;
    this.#options.onStatus();
  }

  acknowledgeSyncRequest(syncRequest: string): void {
    this.#syncRequest = syncRequest;
    this.#options.onStatus();
  }

  /** Syncs once and records the outcome. Returns how long to wait until the next time. */
  async sync(signal: AbortSignal): Promise<number> {
    const { clock, log, networkHint, onStatus } = this.#options;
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

  /** Returns false if another server published first. The source must then be read again. */
  async #publishLatest(signal: AbortSignal): Promise<boolean> {
    const { source, mirror, store, log } = this.#options;
    const replaces = await this.readPointer();
    if (this.#yieldsTo(replaces)) return true;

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
  #yieldsTo(pointer: Pointer | undefined): boolean {
    if (!this.#ownedPointer || !pointer || pointer.origin === this.#origin) return false;
    const now = this.#options.clock.now();
    return now - (this.#displacedAt ??= now) < rolloutOverlapMs;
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
