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
import { buildSecrets, buildSpec, type BuildInputs } from './build-pod.ts';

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
  // It has its own work queue, so that copies of Secrets are deleted even while their cluster is paused or stalled.
  const cleanupQueue = runtime.queue('build', (key) =>
    isGone(key) ? builds.keepOnly(key, []) : builds.deleteFinishedSecrets(key),
  );
  clusters.onChange(({ object }) => {
    const key = keyOf(object.metadata);
    if (isGone(key)) cleanupQueue.add(key);
  });
  builds.onChange((key) => {
    cleanupQueue.add(key);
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

  /** Returns the latest Task for these inputs. Starts one if there is none, or if `shouldRetry` accepts the latest. */
  async run(
    cluster: AirflowCluster,
    inputs: string,
    buildInputs: BuildInputs,
    shouldRetry: (task: Task) => boolean,
  ): Promise<Task> {
    const { name, namespace = '', uid } = cluster.metadata;
    // A Task can't be changed, so its name holds a digest of everything that could fix a failure.
    const prefix = `${name}-${digest([uid, inputs, buildInputs.publish, buildSpec('', buildInputs, this.#settings)], 12)}-`;
    const latest = this.#tasks
      .indexed(keyOf(cluster.metadata))
      .filter(({ metadata }) => metadata.name.startsWith(prefix))
      .toSorted((a, b) => attemptOf(b) - attemptOf(a))[0];
    if (latest && !shouldRetry(latest)) return latest;

    const task = `${prefix}${latest ? attemptOf(latest) + 1 : 1}`;
    const taskMetadata = {
      namespace: this.#namespace,
      labels: {
        ...standardLabels('plenum-build', task, 'build'),
        [buildLabels.namespace]: namespace,
        [buildLabels.cluster]: name,
        [buildLabels.inputs]: inputs,
      },
    };
    for (const secret of buildSecrets(task, buildInputs)) {
      this.#secrets.remember(
        await this.#client.apply(secrets, { ...secret, metadata: { ...secret.metadata, ...taskMetadata } }),
      );
    }
    const spec = tasks.spec.parse(buildSpec(task, buildInputs, this.#settings));
    return this.#tasks.remember(
      await this.#client.create(tasks, { metadata: { name: task, ...taskMetadata }, spec }),
    );
  }

  /** Deletes all of a cluster's other builds, ended or not. */
  async keepOnly(cluster: string, kept: (Task | undefined)[]): Promise<void> {
    const others = (task: string): boolean => !kept.some((each) => each?.metadata.name === task);
    await Promise.all([
      this.#remove(this.#tasks, cluster, others),
      this.#remove(this.#secrets, cluster, others),
    ]);
  }

  /** A Task that has ended is kept for its log, but its Secrets are not. */
  deleteFinishedSecrets(cluster: string): Promise<void> {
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

/** 1 for the first Task with the same inputs. */
export function attemptOf({ metadata }: Task): number {
  return Number(metadata.name.split('-').at(-1));
}

function builtFor({ metadata: { labels: own = {} } }: KubeObject): string {
  return keyOf({ namespace: own[buildLabels.namespace], name: own[buildLabels.cluster] ?? '' });
}
