import { randomUUID } from 'node:crypto';
import { secretData } from '../../src/kube/objects.ts';
import { hasFinished } from '../../src/kube/pod-state.ts';
import { namespaces, pods } from '../../src/kube/resources.ts';
import { commitFiles, createRepository } from '../../src/local/git-server.ts';
import type { Bench, Benchmark } from '../benchmark.ts';
import { namespaceForPods } from '../queue/namespace.ts';
import { poll, within } from '../waiting.ts';
import { workloads } from './dags.ts';
import { bringUpPlenum, type PlenumSystem } from './plenum.ts';
import { columns, comparisons, Samples, type Measure } from './samples.ts';
import { Session } from './session.ts';
import { bringUpStock, type StockSystem } from './stock.ts';
import { readPodSettings, type System } from './system.ts';

/** Plenum, then stock Airflow: each is brought up, measured and removed before the other starts. */
export function airflow(wanted: readonly Measure[], rounds: number): Benchmark {
  return async function* (bench) {
    // A quick run only shows that the benchmark works.
    if (bench.size === undefined) await refuseOtherAirflows(bench);
    const sizes = { chain: bench.size ?? 10, fanOut: bench.size ?? 30 };
    const samples = new Samples(sizes);

    async function alone<S extends System>(
      name: string,
      bringUp: (bench: Bench, namespace: string) => Promise<S>,
      measure: (session: Session, system: S, bench: Bench) => Promise<void>,
    ): Promise<void> {
      bench.progress(`Bringing up ${name}`);
      const namespace = await namespaceForPods(bench, name);
      await createRepository(bench.cluster, namespace, 'public');
      await commitFiles(bench.cluster, namespace, { files: workloads(sizes) });
      await within(bench, 3600, async (own) => {
        const system = await bringUp(own, namespace);
        await measure(new Session(own, system, wanted, samples), system, own);
      });
      await remove(bench, namespace);
    }

    for (let round = 0; round < rounds; round++) {
      await alone('plenum', bringUpPlenum, measurePlenum);
      if (comparisons.some((name) => wanted.includes(name))) await alone('stock', bringUpStock, measureStock);
    }
    yield* samples.figures();
  };
}

async function measurePlenum(session: Session, system: PlenumSystem, bench: Bench): Promise<void> {
  const { plenum, cold, samePassword, newPassword } = columns;
  session.provision(plenum);
  await session.taskStart(plenum, 10);
  await session.idle(plenum);
  await session.dagSync(plenum, 5);
  await session.wholeRun('chain', plenum);
  await session.wholeRun('fan-out', plenum);
  if (session.wants('task-start')) await within(bench, 120, (limited) => system.removeWarmPods(limited));
  await session.taskStart(cold, 5);

  await session.time('password-change', samePassword, 3, (limited) =>
    system.timeAdminChange(limited, { metadata: { labels: { sample: randomUUID() } } }),
  );
  await session.time('password-change', newPassword, 3, (limited) =>
    system.timeAdminChange(limited, { data: secretData({ password: randomUUID() }) }),
  );
}

/** What tuning is least likely to change comes last, in case the time runs out. */
async function measureStock(session: Session, system: StockSystem, bench: Bench): Promise<void> {
  const { stock, tuned } = columns;
  session.provision(stock);
  await session.taskStart(stock, 5);
  await session.idle(stock);
  await session.dagSync(stock, 3);
  await session.wholeRun('chain', stock);
  await session.wholeRun('fan-out', stock);
  if (!session.wants('task-start', 'chain', 'fan-out')) return;

  await within(bench, 120, (limited) => system.tuneBatchSize(limited));
  await session.wholeRun('fan-out', tuned);
  await session.taskStart(tuned, 3);
  await session.wholeRun('chain', tuned);
}

async function refuseOtherAirflows(bench: Bench): Promise<void> {
  const { airflowImage } = await readPodSettings(bench);
  const other = (await bench.client.list(pods)).find(
    (pod) => !hasFinished(pod) && pod.spec?.containers.some(({ image }) => image === airflowImage),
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
