import { randomUUID } from 'node:crypto';
import { systemClock } from '../../src/kube/clock.ts';
import { messageOf } from '../../src/kube/errors.ts';
import { secretData } from '../../src/kube/objects.ts';
import { plenumNamespace } from '../../src/local/local-cluster.ts';
import type { Bench } from '../benchmark.ts';
import { within } from '../waiting.ts';
import { columns, hasStandingWorkers, type Column } from './columns.ts';
import { dagSync } from './dag-sync.ts';
import { oneTask } from './dags.ts';
import { usage, type Usage } from './idle.ts';
import { runMeasures, shapesOf, wholeRuns, type Measure, type WholeRun } from './measures.ts';
import type { PlenumSystem } from './plenum.ts';
import { completeRun, knownDag, longestRunSeconds } from './runs.ts';
import type { Samples } from './samples.ts';
import type { StockSystem } from './stock.ts';
import { otherRows } from './tables.ts';
import { apiTrigger, assetTrigger, cronTrigger } from './triggers.ts';
import { hopParts, wholeRun } from './whole-run.ts';

type Work = (bench: Bench) => Promise<void>;

/** The DAG processor parses each file once in this time. */
const idleSeconds = 30;

/** Takes one column's measures. One that fails is noted, and the next goes ahead. */
export class Session {
  readonly #bench: Bench;
  readonly #system: PlenumSystem | StockSystem;
  readonly #column: Column;
  readonly #samples: Samples;
  readonly #count: number;

  constructor(
    bench: Bench,
    system: PlenumSystem | StockSystem,
    column: Column,
    samples: Samples,
    count: number,
  ) {
    this.#bench = bench;
    this.#system = system;
    this.#column = column;
    this.#samples = samples;
    this.#count = count;
  }

  async measure(): Promise<void> {
    const system = this.#system;
    this.#record('provision', system.provisionSeconds);
    // Before the runs, which leave caches behind that would count as idle memory.
    await this.#attempt(['idle'], async (bench) => {
      await this.#warmUp(bench, oneTask.plain);
      await system.reset(bench);
      await this.#idle(bench);
    });

    // Each of a standing worker's processes imports, and the first compiles, in its first task. That is no steady cost.
    const warmUpDag = hasStandingWorkers(this.#column.setup) ? 'fan-out' : oneTask.plain;
    if (await this.#attempt(runMeasures, (bench) => this.#warmUp(bench, warmUpDag))) await this.#runs();

    // After the runs, since a commit makes the next task fetch a new version.
    await this.#repeat(['dag-sync'], async (bench) =>
      this.#record('dag-sync', await within(bench, 60, (limited) => dagSync(limited, system))),
    );
    if (system.product === 'plenum') await this.#passwordChange(system);
  }

  async #runs(): Promise<void> {
    const system = this.#system;
    await this.#repeat(['task-start', 'api-trigger'], async (bench) => {
      const { fromQueued, fromRequest } = await apiTrigger(bench, system);
      this.#record('task-start', fromQueued);
      this.#record('api-trigger', fromRequest);
    });
    await this.#repeat(['asset-trigger'], async (bench) =>
      this.#record('asset-trigger', await assetTrigger(bench, system)),
    );
    await this.#repeat(['cron-trigger'], async (bench) =>
      this.#record('cron-trigger', await cronTrigger(bench, system)),
    );
    for (const id of wholeRuns) {
      if (id === 'pandas' && !(await this.#attempt([id], (bench) => this.#warmUp(bench, oneTask.pandas))))
        continue;
      await this.#repeat([id], (bench) => this.#wholeRun(bench, id));
    }
  }

  async #warmUp(bench: Bench, dagId: string): Promise<void> {
    await within(bench, 120, (limited) => knownDag(limited, this.#system, dagId));
    await completeRun(bench, this.#system, dagId);
  }

  async #wholeRun(bench: Bench, id: WholeRun): Promise<void> {
    const { seconds, cpuSecondsPerTask, hops } = await wholeRun(
      bench,
      this.#system,
      id,
      shapesOf(bench.size),
    );
    const { title } = this.#column;
    this.#record(id, seconds);
    this.#samples.add(`${id}/cpu`, title, cpuSecondsPerTask);
    if (hops) for (const part of hopParts) this.#samples.add(`${id}/${part}`, title, ...hops[part]);
  }

  async #passwordChange(system: PlenumSystem): Promise<void> {
    const time = (row: string, patch: () => object): Promise<void> =>
      this.#repeat(['password-change'], async (bench) =>
        this.#record('password-change', await system.timeAdminChange(bench, patch()), row),
      );
    await time(otherRows.samePassword, () => ({ metadata: { labels: { sample: randomUUID() } } }));
    await time(otherRows.newPassword, () => ({ data: secretData({ password: randomUUID() }) }));
  }

  async #idle(bench: Bench): Promise<void> {
    const { title } = this.#column;
    const seconds = bench.size ?? idleSeconds;
    const operatorPods = {
      namespace: plenumNamespace,
      labelSelector: 'app.kubernetes.io/component=operator',
    };
    const [pods, operators] = await Promise.all([
      usage(bench, { namespace: this.#system.namespace }, seconds),
      title === columns.plenum.title ? usage(bench, operatorPods, seconds) : [],
    ]);
    const sum = (field: 'milliCpu' | 'megabytes'): number =>
      pods.reduce((total, pod) => total + pod[field], 0);
    this.#recordUsage(title, { milliCpu: sum('milliCpu'), megabytes: sum('megabytes') });
    for (const pod of pods) this.#recordUsage(`${title}: ${pod.component}`, pod);
    for (const pod of operators) this.#recordUsage(otherRows.operator, pod);
  }

  /** Takes each sample from idle. */
  async #repeat(measures: readonly Measure[], take: Work): Promise<void> {
    for (let sample = 0; sample < this.#count; sample++) {
      const worked = await this.#attempt(measures, async (bench) => {
        await within(bench, 120, async (limited) => {
          await this.#system.reset(limited);
          // Pause for a random time, or samples would synchronise with the scheduler's loop.
          await systemClock.sleep(300 + Math.random() * 1000, limited.signal);
          // The pool may have replaced what was deleted.
          await this.#system.settle(limited);
        });
        await take(bench);
      });
      if (!worked) return;
    }
  }

  /** Does the work if the column has one of the measures that need it, and says whether it succeeded. */
  async #attempt(measures: readonly Measure[], work: Work): Promise<boolean> {
    const { title } = this.#column;
    const wanted = measures.filter((measure) => this.#column.measures.includes(measure));
    if (wanted.length === 0) return false;
    try {
      await within(this.#bench, longestRunSeconds + 300, work);
      return true;
    } catch (error) {
      // The end of the whole benchmark is no failure of this system.
      this.#bench.signal.throwIfAborted();
      for (const measure of wanted) this.#samples.fail(measure, title, messageOf(error));
      this.#bench.progress(`  ${wanted.join(', ')}, ${title}: FAILED. ${messageOf(error)}`);
      return false;
    } finally {
      this.#bench.draft(this.#samples.figures());
    }
  }

  #record(measure: Exclude<Measure, 'idle'>, seconds: number, row = this.#column.title): void {
    if (!this.#column.measures.includes(measure)) return;
    this.#samples.add(measure, row, seconds);
    this.#bench.progress(`  ${measure}, ${row}: ${seconds.toFixed(2)} s`);
    this.#bench.draft(this.#samples.figures());
  }

  #recordUsage(row: string, { milliCpu, megabytes }: Omit<Usage, 'component'>): void {
    this.#samples.add('idle-cpu', row, milliCpu);
    this.#samples.add('idle-memory', row, megabytes);
  }
}
