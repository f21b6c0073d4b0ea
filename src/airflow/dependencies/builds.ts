import { airflowClusters, type AirflowCluster } from '../../api/airflow/cluster.ts';
import { labels, standardLabels } from '../../api/labels.ts';
import type { PlatformSettings } from '../../api/platform.ts';
import { isFinished } from '../../api/tasks/fields.ts';
import { tasks, type Task } from '../../api/tasks/task.ts';
import type { KubeClient } from '../../kube/client.ts';
import { digest } from '../../kube/digest.ts';
import type { Informer } from '../../kube/informer.ts';
import { keyOf, refOf, type KubeObject, type Secret } from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';
import type { Runtime } from '../../kube/runtime.ts';
import { buildSecrets, buildSpec, type Recipe } from './build-pod.ts';

/** An owner reference can't cross namespaces, so these stand in for one. */
const buildLabels = {
  namespace: 'plenum.dev/build-for-namespace',
  cluster: 'plenum.dev/build-for-cluster',
  inputs: 'plenum.dev/build-inputs',
};

/** Undefined if the platform has no registry. */
export function startBuilds(
  runtime: Runtime,
  settings: PlatformSettings,
  wake: (cluster: string) => void,
): Builds | undefined {
  if (!settings.registry) return undefined;
  const clusters = runtime.informer(airflowClusters);
  const builds = new Builds(runtime, settings, settings.registry.builds.namespace);
  const isGone = (key: string): boolean => {
    const cluster = clusters.get(refOf(key));
    return !cluster || cluster.metadata.deletionTimestamp !== undefined;
  };
  // A queue of its own, so that no paused or stalled cluster keeps copies of Secrets here.
  const tidying = runtime.queue('build', (key) =>
    isGone(key) ? builds.keepOnly(key, undefined) : builds.dropSpentSecrets(key),
  );
  clusters.onChange(({ object }) => {
    const key = keyOf(object.metadata);
    if (isGone(key)) tidying.add(key);
  });
  builds.onChange((key) => {
    tidying.add(key);
    wake(key);
  });
  return builds;
}

/** The Tasks that build clusters' images, and their Secrets, in the platform's namespace for builds. */
export class Builds {
  readonly #client: KubeClient;
  readonly #settings: PlatformSettings;
  readonly #namespace: string;
  readonly #tasks: Informer<Task>;
  readonly #secrets: Informer<Secret>;

  constructor(runtime: Runtime, settings: PlatformSettings, namespace: string) {
    const ours = { namespace, labelSelector: buildLabels.cluster, indexBy: builtFor };
    this.#client = runtime.client;
    this.#settings = settings;
    this.#namespace = namespace;
    this.#tasks = runtime.informer(tasks, ours);
    this.#secrets = runtime.informer(secrets, { ...ours, metadataOnly: true });
  }

  onChange(listener: (cluster: string) => void): void {
    for (const cache of [this.#tasks, this.#secrets])
      cache.onChange(({ object }) => listener(builtFor(object)));
  }

  /** The Task that built an image from these inputs, while it is kept. */
  succeeded(cluster: AirflowCluster, inputs: string): Task | undefined {
    return this.#tasks
      .indexed(keyOf(cluster.metadata))
      .find(
        ({ metadata, status }) =>
          metadata.labels?.[buildLabels.inputs] === inputs && status?.state === 'Succeeded',
      );
  }

  /** Finds the latest Task for this recipe. It starts one if there is none, or if `isSpent` says so of that one. */
  async run(
    cluster: AirflowCluster,
    inputs: string,
    recipe: Recipe,
    isSpent: (task: Task) => boolean,
  ): Promise<Task> {
    const { name, namespace = '', uid } = cluster.metadata;
    // A Task can't be changed, so its name holds a digest of all that could mend it.
    const stem = `${name}-${digest([uid, inputs, recipe.publish, buildSpec('', recipe, this.#settings)], 12)}-`;
    const latest = this.#tasks
      .indexed(keyOf(cluster.metadata))
      .filter(({ metadata }) => metadata.name.startsWith(stem))
      .toSorted((a, b) => tryOf(b) - tryOf(a))[0];
    if (latest && !isSpent(latest)) return latest;

    const task = `${stem}${latest ? tryOf(latest) + 1 : 1}`;
    const filed = {
      namespace: this.#namespace,
      labels: {
        ...standardLabels('plenum-build', task, 'build'),
        [buildLabels.namespace]: namespace,
        [buildLabels.cluster]: name,
        [buildLabels.inputs]: inputs,
      },
    };
    for (const secret of buildSecrets(task, recipe)) {
      this.#secrets.remember(
        await this.#client.apply(secrets, { ...secret, metadata: { ...secret.metadata, ...filed } }),
      );
    }
    const spec = tasks.spec.parse(buildSpec(task, recipe, this.#settings));
    return this.#tasks.remember(
      await this.#client.create(tasks, { metadata: { name: task, ...filed }, spec }),
    );
  }

  /** Deletes all of a cluster's other builds, ended or not. */
  async keepOnly(cluster: string, kept: Task | undefined): Promise<void> {
    const others = (task: string): boolean => task !== kept?.metadata.name;
    await Promise.all([
      this.#remove(this.#tasks, cluster, others),
      this.#remove(this.#secrets, cluster, others),
    ]);
  }

  /** A Task that has ended is kept for its log, but its Secrets are not. */
  dropSpentSecrets(cluster: string): Promise<void> {
    return this.#remove(this.#secrets, cluster, (name) =>
      isFinished(this.#tasks.get({ namespace: this.#namespace, name })?.status?.state),
    );
  }

  async #remove(
    cache: Informer<Task> | Informer<Secret>,
    cluster: string,
    belongsTo: (task: string) => boolean,
  ): Promise<void> {
    const unwanted = cache
      .indexed(cluster)
      .filter(({ metadata }) => belongsTo(metadata.labels?.[labels.instance] ?? ''));
    for (const { metadata } of unwanted) {
      await this.#client.delete(cache.resource, metadata, { preconditions: { uid: metadata.uid } });
    }
  }
}

/** 1 for the first Task of a recipe. */
export function tryOf({ metadata }: Task): number {
  return Number(metadata.name.split('-').at(-1));
}

function builtFor({ metadata: { labels: own = {} } }: KubeObject): string {
  return keyOf({ namespace: own[buildLabels.namespace], name: own[buildLabels.cluster] ?? '' });
}
