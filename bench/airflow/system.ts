import { z } from 'zod';
import { resources } from '../../src/api/fields.ts';
import type { Pod } from '../../src/kube/objects.ts';
import { hasFinished } from '../../src/kube/pod-state.ts';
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
  /** Waits until no pod is starting or running a task, so that one sample doesn't load the next. */
  settle(bench: Bench): Promise<void>;
  /** What a user does to have a commit read now. */
  requestSync(bench: Bench): Promise<unknown>;
}

export function runsTask(pod: Pod): boolean {
  return pod.metadata.labels?.dag_id !== undefined && !hasFinished(pod);
}

const chartValues = z.object({
  catalog: z.object({
    default: z.string(),
    images: z.array(z.object({ version: z.string(), image: z.string() })),
  }),
  database: z.object({ image: z.string() }),
  resources: z.record(z.string(), resources),
});

/** The images and resources of Plenum's pods on this cluster. The baseline gets the same. */
export interface PodSettings {
  airflowImage: string;
  databaseImage: string;
  resources: z.output<typeof chartValues>['resources'];
}

export async function readPodSettings({ cluster }: Pick<Bench, 'cluster'>): Promise<PodSettings> {
  const command = ['helm', 'get', 'values', 'plenum', '--all', '--output=json', '-n', plenumNamespace];
  const printed = await run([...command, `--kubeconfig=${cluster.kubeconfig}`], { path: cluster.path });
  const { catalog, database, resources } = chartValues.parse(JSON.parse(printed));
  const airflowImage = catalog.images.find(({ version }) => version === catalog.default)?.image;
  if (!airflowImage) throw new Error(`The chart's catalog has no image for ${catalog.default}.`);
  return { airflowImage, databaseImage: database.image, resources };
}
