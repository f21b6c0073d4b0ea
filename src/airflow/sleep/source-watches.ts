// A sleeping cluster has no DAG server, so the operator asks its sources whether they have changed. It downloads nothing.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readFingerprint } from '../../dag-sources/fingerprint.ts';
import { openSource } from '../../dag-sources/open.ts';
import { referenceReader } from '../../dag-sources/references.ts';
import type { ReferenceReader } from '../../dag-sources/source.ts';
import { messageOf } from '../../kube/errors.ts';
import { own } from '../../kube/json.ts';
import { outsideReconcile } from '../../kube/log-scope.ts';
import { keyOf } from '../../kube/objects.ts';
import type { Runtime } from '../../kube/runtime.ts';
import type { SourceSettings } from '../../programs/dag-server/protocol.ts';
import type { StepContext } from '../engine/context.ts';

/** Each names a source. */
export interface SourceNews {
  changed?: string | undefined;
  unreadable?: string | undefined;
}

interface Followed {
  settings: SourceSettings;
  /** As the DAG server left it. */
  fingerprint: string | undefined;
  /** Its last sync failed, so a commit from before the first answer may have been missed. */
  isUncertain: boolean;
  failures: number;
  askAt: number;
}

interface Watch {
  sources: Followed[];
  references: ReferenceReader;
  news?: SourceNews;
}

const shortestIntervalMs = 60_000;
const timeoutMs = 20_000;
/** A host that is away for a moment is no reason to wake, and one that stays away must not hold up the others. */
const failuresUntilUnreadable = 3;
const unreadableIntervalMs = 10 * 60_000;

export class SourceWatches {
  readonly #watches = new Map<string, Watch>();
  readonly #runtime: Runtime;
  readonly #queue: ReturnType<Runtime['queue']>;
  readonly #wake: (key: string) => void;

  constructor(runtime: Runtime, wake: (key: string) => void) {
    this.#runtime = runtime;
    this.#wake = wake;
    // Few at once, since each git is a process in the operator's pod.
    this.#queue = runtime.queue('sleeping-sources', (key) => this.#look(key), { concurrency: 4 });
  }

  /** Undefined while only the sources' answers can tell. It goes on asking until `forget`. */
  news(
    step: StepContext,
    sources: SourceSettings[],
    fingerprints: Record<string, string>,
  ): SourceNews | undefined {
    const key = keyOf(step.cluster.metadata);
    if (!this.#watches.has(key)) {
      const references = referenceReader(
        (name) => step.secret(name),
        (name) => step.configMap(name),
      );
      const followed = sources.map((settings) => {
        const fingerprint = own(fingerprints, settings.name);
        // It is read with the DAG server's cloud identity. The operator's own is not for a team to use.
        const isClosed = 's3' in settings && !settings.s3.credentialsSecretRef;
        return {
          settings,
          fingerprint,
          isUncertain: isClosed || !fingerprint,
          failures: 0,
          askAt: isClosed ? Infinity : 0,
        };
      });
      const unreadable = followed.find(({ isUncertain }) => isUncertain)?.settings.name;
      this.#watches.set(key, { sources: followed, references, ...(unreadable && { news: { unreadable } }) });
      outsideReconcile(() => this.#queue.add(key));
    }
    return this.#watches.get(key)?.news;
  }

  forget(key: string): void {
    this.#watches.delete(key);
  }

  async #look(key: string): Promise<{ requeueAfterMs: number } | void> {
    const watch = this.#watches.get(key);
    if (!watch) return;
    const { clock } = this.#runtime;
    const news: SourceNews = { changed: watch.news?.changed };
    for (const source of watch.sources) {
      const { settings } = source;
      if (source.askAt <= clock.monotonic()) {
        const began = clock.monotonic();
        const found = await this.#fingerprint(key, settings, watch.references);
        if (found && found !== (source.fingerprint ??= found)) news.changed ??= settings.name;
        source.failures = found ? 0 : source.failures + 1;
        const usualMs = source.failures < failuresUntilUnreadable ? shortestIntervalMs : unreadableIntervalMs;
        source.askAt = began + Math.max(usualMs, settings.intervalSeconds * 1000);
      }
      if (source.isUncertain || source.failures >= failuresUntilUnreadable) news.unreadable ??= settings.name;
    }
    const isNew = !watch.news || news.changed || news.unreadable !== watch.news.unreadable;
    watch.news = news;
    if (isNew) this.#wake(key);
    const askAt = Math.min(...watch.sources.map((source) => source.askAt));
    if (askAt < Infinity) return { requeueAfterMs: Math.max(1, askAt - clock.monotonic()) };
  }

  async #fingerprint(
    key: string,
    source: SourceSettings,
    references: ReferenceReader,
  ): Promise<string | undefined> {
    const folder = await mkdtemp(join(tmpdir(), 'plenum-source-'));
    try {
      const opened = openSource(source, { references, folder, env: process.env });
      return await readFingerprint(opened, AbortSignal.timeout(timeoutMs));
    } catch (error) {
      this.#runtime.log.debug(
        { key, source: source.name, error: messageOf(error) },
        'the source did not answer',
      );
      return undefined;
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }
}
