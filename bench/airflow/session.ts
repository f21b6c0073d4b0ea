import { systemClock } from '../../src/kube/clock.ts';
import { messageOf } from '../../src/kube/errors.ts';
import { plenumNamespace } from '../../src/local/local-cluster.ts';
import type { Bench } from '../benchmark.ts';
import { within } from '../waiting.ts';
import { usage, type Usage } from './idle.ts';
import { dagSync, taskStart, wholeRun } from './runs.ts';
import { columns, type Measure, type Samples } from './samples.ts';
import type { System } from './system.ts';

type Timed = Exclude<Measure, 'idle'>;

/** The DAG processor parses each file once in this time. */
const idleSeconds = 30;

/** Takes the wanted measures of one system. One that fails is noted, and the next goes ahead. */
export class Session {
  readonly #bench: Bench;
  readonly #system: System;
  readonly #wanted: readonly Measure[];
  readonly #samples: Samples;

  constructor(bench: Bench, system: System, wanted: readonly Measure[], samples: Samples) {
    this.#bench = bench;
    this.#system = system;
    this.#wanted = wanted;
    this.#samples = samples;
  }

  wants(...some: Measure[]): boolean {
    return some.some((measure) => this.#wanted.includes(measure));
  }

  provision(column: string): void {
    if (this.wants('provision')) this.#record('provision', column, this.#system.provisionSeconds);
  }

  taskStart(column: string, count: number): Promise<void> {
    return this.time('task-start', column, count, (bench) => taskStart(bench, this.#system));
  }

  wholeRun(dag: 'chain' | 'fan-out', column: string): Promise<void> {
    return this.time(dag, column, 1, (bench) => wholeRun(bench, this.#system, dag));
  }

  dagSync(column: string, count: number): Promise<void> {
    return this.time('dag-sync', column, count, (bench) =>
      within(bench, 60, (limited) => dagSync(limited, this.#system)),
    );
  }

  async time(
    measure: Timed,
    column: string,
    count: number,
    take: (bench: Bench) => Promise<number>,
  ): Promise<void> {
    for (let sample = 0; sample < Math.min(count, this.#bench.size ?? count); sample++) {
      const worked = await this.#attempt(measure, column, async (bench) =>
        this.#record(measure, column, await take(bench)),
      );
      if (!worked) return;
    }
  }

  async idle(column: string): Promise<void> {
    await this.#attempt('idle', column, async (bench) => {
      const seconds = bench.size ?? idleSeconds;
      const operatorPods = {
        namespace: plenumNamespace,
        labelSelector: 'app.kubernetes.io/component=operator',
      };
      const [pods, operators] = await Promise.all([
        usage(bench, { namespace: this.#system.namespace }, seconds),
        column === columns.plenum ? usage(bench, operatorPods, seconds) : [],
      ]);
      const sum = (field: 'milliCpu' | 'megabytes'): number =>
        pods.reduce((total, pod) => total + pod[field], 0);
      this.#recordUsage(column, { milliCpu: sum('milliCpu'), megabytes: sum('megabytes') });
      for (const pod of pods) this.#recordUsage(`${column}: ${pod.component}`, pod);
      for (const pod of operators) this.#recordUsage(columns.operator, pod);
    });
  }

  async #attempt(measure: Measure, column: string, work: (bench: Bench) => Promise<void>): Promise<boolean> {
    if (!this.wants(measure)) return false;
    try {
      await within(this.#bench, 90, (bench) => this.#system.settle(bench));
      // Pause for a random time, or samples would synchronise with the scheduler's loop.
      await systemClock.sleep(500 + Math.random() * 1000, this.#bench.signal);
      await within(this.#bench, 360, work);
      return true;
    } catch (error) {
      // The end of the whole benchmark is no failure of this system.
      this.#bench.signal.throwIfAborted();
      this.#samples.fail(measure, column, messageOf(error));
      this.#bench.progress(`  ${measure}, ${column}: FAILED. ${messageOf(error)}`);
      return false;
    } finally {
      this.#bench.draft(this.#samples.figures());
    }
  }

  #record(measure: Timed, column: string, seconds: number): void {
    this.#samples.add(measure, column, seconds);
    this.#bench.progress(`  ${measure}, ${column}: ${seconds.toFixed(2)} s`);
    this.#bench.draft(this.#samples.figures());
  }

  #recordUsage(column: string, { milliCpu, megabytes }: Omit<Usage, 'component'>): void {
    this.#samples.add('idle-cpu', column, milliCpu);
    this.#samples.add('idle-memory', column, megabytes);
  }
}
