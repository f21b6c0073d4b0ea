import type { Logger } from 'pino';
import type { CheckResult, RevisionAnswer, RevisionRequest } from '../../../api/airflow/gate.ts';
import { timestamp, type Clock } from '../../../kube/clock.ts';
import type { Baseline, CheckReport, RevisionDiff, SourceStatus } from '../protocol.ts';
import { readImportedFiles } from '../store/airflow-tables.ts';
import type { Queryable } from '../store/database.ts';
import type { Revisions } from '../store/revisions.ts';
import type { SnapshotStore } from '../store/snapshots.ts';
import { diffRevisions } from './diff.ts';
import { carryOut, judge, liveEntry, markParsed, recheck, Refusal, resume, type History } from './history.ts';
import { dagIdsOf } from './result.ts';
import { historyStatus } from './status.ts';

export interface LedgerOptions {
  database: Queryable;
  store: SnapshotStore;
  clock: Clock;
  log: Logger;
  /** Called when `status` may have changed. */
  onStatus: () => void;
  /** Called when another snapshot has become current, whichever server made it so. */
  onVersion: (version: string) => void;
}

/** One source's stored history: the last reading of it, and every change to it but an arrival. */
export class Ledger {
  readonly #bundle: string;
  readonly #options: LedgerOptions;
  #revisions: Revisions | undefined;
  #reads = { begun: 0, applied: 0 };
  #answer: RevisionAnswer | undefined;

  constructor(bundle: string, options: LedgerOptions) {
    this.#bundle = bundle;
    this.#options = options;
  }

  get status(): Partial<SourceStatus> {
    const revisionRequest = this.#answer;
    if (!this.#revisions) return { revisionRequest };
    const { history, syncedAt } = this.#revisions;
    const { version, revision } = liveEntry(history);
    return {
      version,
      revision,
      syncedAt: timestamp(syncedAt.getTime()),
      ...historyStatus(history),
      revisionRequest,
    };
  }

  async read(): Promise<History | undefined> {
    const { store, onStatus, onVersion } = this.#options;
    const read = ++this.#reads.begun;
    const revisions = await store.revisions(this.#bundle);
    // Reads can finish out of order: an older one must not overwrite a newer one.
    if (read < this.#reads.applied) return revisions?.history;
    this.#reads.applied = read;
    const before = this.status.version;
    this.#revisions = revisions;
    const { version } = this.status;
    if (version && version !== before) onVersion(version);
    onStatus();
    return revisions?.history;
  }

  async baseline(): Promise<Baseline | undefined> {
    const { database, store } = this.#options;
    const history = await this.read();
    if (!history) return undefined;
    const { version } = liveEntry(history);
    const { dags, broken } = await readImportedFiles(database, this.#bundle, version);
    // Until then, an import error may be of the revision before.
    if (history.parsed) return { version, dags, broken };
    return { version, dags: { ...(await store.find(this.#bundle, version))?.dags, ...dags }, broken: [] };
  }

  async judge(id: string, version: string, report: CheckReport, result: CheckResult): Promise<void> {
    const { environment, newPackages, dags } = report;
    const { problems, problemCount, dagCount } = result;
    if (dags) await this.#options.store.recordDags(this.#bundle, version, dags);
    const judgement = { id, environment, newPackages, problems, problemCount, dagCount };
    await this.#change((history, now) => judge(history, judgement, now));
    this.#options.log.info({ version, problemCount }, 'A check has ended');
  }

  async recheck(): Promise<void> {
    if (this.status.candidate?.verdict === 'Held') await this.#change(recheck);
  }

  resume(checkId: string): Promise<void> {
    return this.#change((history, now) => resume(history, checkId, now));
  }

  async markParsed(version: string): Promise<void> {
    const { database, store } = this.#options;
    const { dags } = await readImportedFiles(database, this.#bundle, version);
    await store.recordDags(this.#bundle, version, dags);
    await this.#change((history) => markParsed(history, version, dagIdsOf(dags).length));
  }

  /** The answer comes in the status, together with its effect. */
  async answer(request: RevisionRequest): Promise<void> {
    if (this.#answer?.id === request.id) return;
    try {
      await this.#requireHistory();
      await this.#change((history, now) => carryOut(history, request, now));
      this.#options.log.info(
        { action: request.action, revision: this.status.revision },
        'Carried out a request',
      );
      this.#answer = { id: request.id };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#answer = { id: request.id, refusal: error.message };
    }
    this.#options.onStatus();
  }

  async diff(wanted: { from?: string; to?: string }): Promise<RevisionDiff> {
    return diffRevisions(this.#options.store, this.#bundle, await this.#requireHistory(), wanted);
  }

  async #requireHistory(): Promise<History> {
    const history = await this.read();
    if (!history) throw new Refusal('The source has no revision yet.');
    return history;
  }

  async #change(change: (history: History, now: string) => History): Promise<void> {
    const { store, clock } = this.#options;
    await store.update(this.#bundle, (history) => history && change(history, timestamp(clock.now())));
    await this.read();
  }
}
