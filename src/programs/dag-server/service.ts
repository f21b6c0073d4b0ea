import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Clock } from '../../kube/clock.ts';
import { Bundle } from './bundle.ts';
import { DiskCache } from './disk-cache.ts';
import { Downloads } from './downloads.ts';
import { Mirror } from './mirror.ts';
import type { DagServerStatus, SourceSettings } from './protocol.ts';
import { Routine } from './routine.ts';
import type { Settings } from './settings.ts';
import { openSource } from './sources/open.ts';
import type { References } from './sources/source.ts';
import { StatusBoard } from './status-board.ts';
import { readParseResults, retireRemovedDags } from './store/airflow-tables.ts';
import { Database } from './store/database.ts';
import { SnapshotStore } from './store/snapshots.ts';

export interface Surroundings {
  references: References;
  /** An empty folder for clones, mirrors and the cache. */
  folder: string;
  /** For git: PATH, proxies and trusted certificates. */
  env: NodeJS.ProcessEnv;
  clock: Clock;
  log: Logger;
  signal: AbortSignal;
}

const cacheBytes = 512 * 2 ** 20;
const graceSeconds = 3600;
const retireEveryMs = 5000;
const pruneEveryMs = 10 * 60_000;
/** Airflow parses a new snapshot soon after it arrives, so its tables are read more often for a while. */
const lookPace = { keenForMs: 120_000, keenlyEveryMs: 1000, calmlyEveryMs: 10_000 };

/** All that the DAG server does but HTTP: it syncs each source, follows Airflow's parsing, and prunes. */
export class DagService {
  readonly bundles: Bundle[];
  readonly board: StatusBoard;
  readonly downloads: Downloads;
  readonly #surroundings: Surroundings;
  readonly #names: string[];
  readonly #database: Database;
  readonly #store: SnapshotStore;
  readonly #syncs: Map<Bundle, Routine>;
  readonly #looks: Routine;
  #preparing = Promise.resolve();
  #ready = false;
  #keenUntil = 0;
  #lookFailed = false;

  constructor(settings: Settings, surroundings: Surroundings) {
    const { folder, clock, signal } = surroundings;
    this.#surroundings = surroundings;
    this.#names = settings.sources.map(({ name }) => name);
    this.#database = new Database(settings.databaseUri);
    this.#store = new SnapshotStore(this.#database, {
      maxBytes: settings.storeMaxBytes,
      graceSeconds,
    });
    this.downloads = new Downloads(
      this.#database,
      this.#store,
      new DiskCache(join(folder, 'cache'), cacheBytes),
    );
    this.bundles = settings.sources.map((source) => this.#bundleFor(source, settings.networkHint));
    this.board = new StatusBoard(() => this.bundles.map((bundle) => bundle.status), clock, signal);
    this.#syncs = new Map(
      this.bundles.map((bundle) => [bundle, new Routine(() => bundle.sync(signal), clock)]),
    );
    this.#looks = new Routine(() => this.#look(), clock);
  }

  /** True once the stored state is loaded. It stays true in a database outage, which the disk cache rides out. */
  get ready(): boolean {
    return this.#ready;
  }

  /** Runs until the signal aborts. */
  async run(): Promise<void> {
    const { clock, signal } = this.#surroundings;
    // Syncs wait for the database, so that a new cluster's first status is not a failure.
    while (!signal.aborted && !(await this.#readStoredState())) await clock.sleep(500, signal);
    this.#ready = !signal.aborted;
    const chores = [() => this.#retireDags(), () => this.#prune()].map((turn) => new Routine(turn, clock));
    const routines = [...this.#syncs.values(), this.#looks, ...chores];
    await Promise.all(routines.map((routine) => routine.run(signal)));
  }

  async close(): Promise<void> {
    await this.#database.close();
    await this.#preparing;
  }

  /** Each source's status shows `request` as soon as that source has been tried. */
  async syncNow(request?: string): Promise<DagServerStatus> {
    const { signal } = this.#surroundings;
    await Promise.all(
      [...this.#syncs].map(async ([bundle, sync]) => {
        await sync.runNow();
        if (request && !signal.aborted) bundle.noteAnswered(request);
      }),
    );
    this.#lookKeenly();
    return this.board.read();
  }

  #bundleFor(settings: SourceSettings, networkHint: string | undefined): Bundle {
    const { references, env, clock } = this.#surroundings;
    const folder = join(this.#surroundings.folder, 'sources', settings.name);
    const log = this.#surroundings.log.child({ source: settings.name });
    return new Bundle(settings, {
      source: openSource(settings, { references, env, folder }),
      mirror: new Mirror(join(folder, 'mirror'), settings.maxBytes),
      store: this.#store,
      clock,
      log,
      networkHint,
      onStatus: () => this.board.wakeWatchers(),
      onVersion: (version) => {
        this.#lookKeenly();
        this.#preparing = this.#preparing.then(() => this.#prepareArchive(settings.name, version));
      },
    });
  }

  /** Airflow is about to ask for it, and once on disk it outlasts a database outage. */
  async #prepareArchive(bundle: string, version: string): Promise<void> {
    const { log, signal } = this.#surroundings;
    try {
      if (!signal.aborted) await (await this.downloads.openArchive(bundle, version))?.close();
    } catch (error) {
      if (!signal.aborted) log.warn({ err: error, source: bundle }, 'Could not prepare an archive');
    }
  }

  #lookKeenly(): void {
    this.#keenUntil = this.#surroundings.clock.now() + lookPace.keenForMs;
    void this.#looks.runNow();
  }

  async #look(): Promise<number> {
    const wasAway = this.#lookFailed;
    const answers = await this.#readStoredState();
    const emptied = this.bundles.some(
      ({ status }) => status.lastSuccessAt && !status.version && !status.problem,
    );
    // A database may come back empty, or restored from a backup.
    if (answers && (wasAway || emptied)) for (const sync of this.#syncs.values()) void sync.runNow();
    return this.#surroundings.clock.now() < this.#keenUntil ? lookPace.keenlyEveryMs : lookPace.calmlyEveryMs;
  }

  async #readStoredState(): Promise<boolean> {
    const { log } = this.#surroundings;
    try {
      for (const bundle of this.bundles) await bundle.readPointer();
      for (const bundle of this.bundles)
        bundle.noteParsed(await readParseResults(this.#database, bundle.name));
      if (this.#lookFailed) log.info('The database answers');
      this.#lookFailed = false;
    } catch (error) {
      if (!this.#lookFailed) log.warn({ err: error }, 'Waiting for the database');
      this.#lookFailed = true;
    }
    return !this.#lookFailed;
  }

  /** Again and again, because a DAG processor that is on its way out may parse them once more. */
  async #retireDags(): Promise<number> {
    const { log } = this.#surroundings;
    try {
      const count = await retireRemovedDags(this.#database, this.#names);
      if (count > 0) log.info({ count }, 'Marked the DAGs of removed sources as stale');
    } catch (error) {
      if (!this.#lookFailed) log.warn({ err: error }, 'Could not look for the DAGs of removed sources');
    }
    return retireEveryMs;
  }

  async #prune(): Promise<number> {
    const { log } = this.#surroundings;
    try {
      await this.#store.retireAllBut(this.#names);
      const count = await this.#store.prune();
      if (count > 0) log.info({ count }, 'Pruned unused snapshots');
    } catch (error) {
      log.warn({ err: error }, 'Could not prune snapshots');
    }
    return pruneEveryMs;
  }
}
