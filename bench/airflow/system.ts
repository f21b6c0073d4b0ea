import { z } from 'zod';
import { resources } from '../../src/api/fields.ts';
import type { Pod } from '../../src/kube/objects.ts';
import { plenumNamespace } from '../../src/local/local-cluster.ts';
import { run } from '../../src/local/run.ts';
import type { Bench } from '../benchmark.ts';
import type { AirflowApi } from './api.ts';

/** An Airflow that is up, as the measures see it. Its Git repository is named after its namespace. */
export interface System {
  namespace: string;
  api: AirflowApi;
  /** From the first manifest to ready. */
  provisionSeconds: number;
  /** Waits until all the work that a run caused is over: no pod is starting, running a task or stopping. */
  settle(bench: Bench): Promise<void>;
  /** Settles, and removes the pods that earlier runs left for later ones, so that a sample starts from idle. */
  reset(bench: Bench): Promise<void>;
  /** What a user does to have a commit read now. */
  requestSync(bench: Bench): Promise<unknown>;
}

/** A pod of one task, until it has been removed. One that failed is kept, and costs nothing more. */
export function runsTask({ metadata, status }: Pod): boolean {
  return metadata.labels?.dag_id !== undefined && status?.phase !== 'Failed';
}

export function isStopping({ metadata }: Pod): boolean {
  return metadata.deletionTimestamp !== undefined;
}

const chartValues = z.object({
  catalog: z.object({
    default: z.string(),
    images: z.array(z.object({ version: z.string(), image: z.string() })),
  }),
  database: z.object({ image: z.string() }),
  broker: z.object({ image: z.string() }),
  resources: z.record(z.string(), resources),
});

/** The images and resources of Plenum's pods on this cluster. The baseline gets the same. */
export interface PodSettings {
  airflowImage: string;
  databaseImage: string;
  brokerImage: string;
  resources: z.output<typeof chartValues>['resources'];
}

export async function readPodSettings({ cluster }: Pick<Bench, 'cluster'>): Promise<PodSettings> {
  const command = ['helm', 'get', 'values', 'plenum', '--all', '--output=json', '-n', plenumNamespace];
  const printed = await run([...command, `--kubeconfig=${cluster.kubeconfig}`], { path: cluster.path });
  const { catalog, database, broker, resources } = chartValues.parse(JSON.parse(printed));
  const airflowImage = catalog.images.find(({ version }) => version === catalog.default)?.image;
  if (!airflowImage) throw new Error(`The chart's catalog has no image for ${catalog.default}.`);
  return { airflowImage, databaseImage: database.image, brokerImage: broker.image, resources };
}
