import { messageOf } from '../../src/kube/errors.ts';
import { hasFinished } from '../../src/kube/pod-state.ts';
import { namespaces, pods } from '../../src/kube/resources.ts';
import { commitFiles, createRepository } from '../../src/local/git-server.ts';
import type { Bench, Benchmark } from '../benchmark.ts';
import { namespaceForPods } from '../queue/namespace.ts';
import { poll, within } from '../waiting.ts';
import { chooseColumns, type Column, type ColumnName, type Setup } from './columns.ts';
import { workloads } from './dags.ts';
import { shapesOf, type Measure } from './measures.ts';
import { addPandasImage, pandasImage } from './pandas-image.ts';
import { bringUpPlenum, type PlenumSystem } from './plenum.ts';
import { Samples } from './samples.ts';
import { Session } from './session.ts';
import { bringUpStock, type StockSystem } from './stock.ts';
import { readPodSettings } from './system.ts';
import { tables } from './tables.ts';

export interface AirflowOptions {
  rounds: number;
  samples: number;
  systems?: ColumnName[];
}

/** Columns that share one installation: it is brought up as the first, and changed into each of the others. */
type Installation = [Column, ...Column[]];

const longestInstallationSeconds = 24 * 3600;

/** One Airflow runs at a time: each is brought up, measured and removed before the next starts. */
export function airflow(wanted: readonly Measure[], options: AirflowOptions): Benchmark {
  return async function* (bench) {
    const chosen = chooseColumns(wanted, options.systems);
    if (chosen.length === 0) throw new Error('None of those systems takes part in those measures.');
    // A quick run only shows that the benchmark works.
    if (bench.size === undefined) await refuseOtherAirflows(bench);
    // It serves every measure of the run, which spares each column a restart of all its pods.
    const image = wanted.includes('pandas') ? await addPandasImage() : undefined;
    const shapes = shapesOf(bench.size);
    const samples = new Samples(tables(shapes));
    const count = Math.min(options.samples, bench.size ?? Infinity);

    async function measure(own: Bench, namespace: string, [first, ...others]: Installation): Promise<void> {
      const system =
        first.setup.product === 'plenum'
          ? await bringUpPlenum(own, namespace, first.setup, image)
          : await bringUpStock(own, namespace, first.setup, image);
      await new Session(own, system, first, samples, count).measure();
      for (const column of others) {
        own.progress(`Changing to ${column.title}`);
        try {
          await within(own, 300, (limited) => change(limited, system, column.setup));
        } catch (error) {
          own.signal.throwIfAborted();
          for (const each of column.measures) samples.fail(each, column.title, messageOf(error));
          own.progress(`  FAILED. ${messageOf(error)}`);
          continue;
        }
        await new Session(own, system, column, samples, count).measure();
      }
    }

    for (let round = 0; round < options.rounds; round++) {
      for (const installation of installations(chosen)) {
        const [{ title, setup }] = installation;
        bench.progress(`Bringing up ${title}`);
        const namespace = await namespaceForPods(bench, setup.product);
        await createRepository(bench.cluster, namespace, 'public');
        await commitFiles(bench.cluster, namespace, { files: workloads(shapes, wanted) });
        await within(bench, longestInstallationSeconds, (own) => measure(own, namespace, installation));
        await remove(bench, namespace);
      }
    }
    yield* samples.figures();
  };
}

/** A change is faster than a new installation, so only another product, or timing `provision`, starts one. */
function installations(chosen: Column[]): Installation[] {
  const all: Installation[] = [];
  for (const column of chosen) {
    const last = all.at(-1);
    if (last?.[0].setup.product === column.setup.product && !column.measures.includes('provision'))
      last.push(column);
    else all.push([column]);
  }
  return all;
}

function change(bench: Bench, system: PlenumSystem | StockSystem, setup: Setup): Promise<void> {
  if (system.product === 'plenum' && setup.product === 'plenum') return system.change(bench, setup);
  if (system.product === 'stock' && setup.product === 'stock') return system.change(bench, setup);
  throw new Error(`A ${system.product} Airflow can't be changed into a ${setup.product} one.`);
}

async function refuseOtherAirflows(bench: Bench): Promise<void> {
  const { airflowImage } = await readPodSettings(bench);
  const other = (await bench.client.list(pods)).find(
    (pod) =>
      !hasFinished(pod) &&
      pod.spec?.containers.some(({ image }) => image === airflowImage || image === pandasImage),
  );
  if (other) {
    throw new Error(
      `Airflow is running in the namespace ${other.metadata.namespace}, and would share the cores. Pause or delete it first.`,
    );
  }
}

async function remove(bench: Bench, namespace: string): Promise<void> {
  await bench.client.delete(namespaces, { name: namespace });
  await within(bench, 120, (limited) =>
    poll(limited, 1000, async () => (await bench.client.list(pods, { namespace })).length === 0),
  );
}
