import { connect } from '../../../bench/airflow/api.ts';
import { configMaps } from '../../../src/kube/resources.ts';
import { airflow, type Airflow } from '../../support/airflow.ts';
import { gitServer, type Repository } from '../../support/git-server.ts';
import type { LocalKubernetes } from '../../support/local-cluster.ts';
import { startMailServer } from './mail.ts';
import * as common from './system.ts';

/** A cluster for the whole suite. `run_as_user` needs more than Pod Security `restricted` allows. */
export async function startPlenum(kubernetes: LocalKubernetes, variant: common.Variant, signal: AbortSignal) {
  await common.addImages(variant);
  const namespace = await kubernetes.createNamespace('conformance', {
    'pod-security.kubernetes.io/enforce': 'baseline',
  });
  const repository = await gitServer(kubernetes).createRepository('conformance');
  await repository.commit(common.repositoryFiles);
  await kubernetes.client.create(configMaps, {
    metadata: { namespace, name: 'plugins' },
    data: common.pluginFiles,
  });

  const workerGroups = Object.entries(common.workerQueues(variant)).map(([name, { concurrency, base }]) => [
    name,
    { queues: [name], concurrency, podTemplate: { spec: { containers: [{ name: 'base', ...base }] } } },
  ]);
  const cluster = airflow(kubernetes, namespace, 'team');
  await cluster.create({
    version: variant.version,
    dags: { interval: '2s', git: { repo: repository.publicUrl, subPath: 'dags', include: ['include'] } },
    plugins: { configMapRef: { name: 'plugins' } },
    env: common.caseEnv(variant),
    ...(variant.executor === 'celery' && {
      executor: { celery: { workerGroups: Object.fromEntries(workerGroups) } },
    }),
    ...(variant.reuse && {
      executor: { kubernetes: { reuse: {}, queues: { fragile: { reuse: { concurrency: 1 } } } } },
    }),
  });
  await cluster.reaches('Ready', 'Ready');
  return {
    ...(await asSystem(kubernetes, { ...cluster, repository }, variant.executor, signal)),
    ...variant,
    cluster,
  };
}

export async function asSystem(
  kubernetes: LocalKubernetes,
  cluster: Airflow & { repository: Repository },
  executor: common.Executor,
  signal: AbortSignal,
): Promise<common.System> {
  const { namespace, name, repository } = cluster;
  await startMailServer(kubernetes, namespace);
  const bench = { cluster: kubernetes, client: kubernetes.client, signal };
  const login = { username: 'admin', password: await cluster.secret('admin', 'password') };
  const api = await connect(bench as never, { namespace, name: `${name}-api-server` }, login);
  return {
    version: (await cluster.get()).status!.version!,
    executor,
    kubernetes,
    namespace,
    repository,
    api: common.unlimited(api),
    // Some cases are about what a bad file does once it is live.
    requestSync: () =>
      cluster.plenum('dags', 'sync', name).catch(async (error: unknown) => {
        if ((await cluster.get()).status?.dags?.candidate?.verdict !== 'Held') throw error;
        return cluster.plenum('dags', 'promote', name);
      }),
  };
}
