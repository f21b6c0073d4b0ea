// The benchmark's stock Airflow, with what a team would add to run these DAGs: plugins, and a volume for logs.
import { connect } from '../../../bench/airflow/api.ts';
import { airflowComponents, database, migration } from '../../../bench/airflow/stock-manifests.ts';
import { readPodSettings } from '../../../bench/airflow/system.ts';
import type { PodSpec } from '../../../src/kube/objects.ts';
import { mergePodTemplate } from '../../../src/kube/strategic-merge.ts';
import { clusterImages } from '../../../src/local/images/catalog.ts';
import { gitServer } from '../../support/git-server.ts';
import { output } from '../../support/kubernetes.ts';
import type { LocalKubernetes } from '../../support/local-cluster.ts';
import { startMailServer } from './mail.ts';
import * as common from './system.ts';

const brokerImage = clusterImages.find(({ id }) => id === 'valkey')!.reference!;

export async function startStock(
  kubernetes: LocalKubernetes,
  variant: common.Variant,
  signal: AbortSignal,
): Promise<common.System> {
  const airflowImage = await common.addImages(variant);
  const namespace = await kubernetes.createNamespace('stock');
  const repository = await gitServer(kubernetes).createRepository('stock');
  await repository.commit(common.repositoryFiles);
  const kubectl = (args: string[], input?: string) =>
    output(kubernetes.kubectl(['-n', namespace, ...args], input));
  const create = (items: object[]) =>
    kubectl(
      ['create', '--validate=false', '--filename=-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    );
  const waitFor = (condition: string, ...what: string[]) =>
    kubectl(['wait', '--timeout=15m', `--for=condition=${condition}`, ...what]);

  const stock = {
    ...(await readPodSettings({ cluster: kubernetes })),
    airflowImage,
    namespace,
    repository: repository.publicUrl,
    bundle: { subdir: 'dags' },
    celery:
      variant.executor === 'celery'
        ? { brokerImage, queues: Object.keys(common.workerQueues(variant)) }
        : undefined,
    customize: (name: string, pod: PodSpec) => customize(variant, name, pod),
  };
  await create([...database(stock), ...extras]);
  await startMailServer(kubernetes, namespace);
  await waitFor('Available', 'deployment/database');
  await create(migration(stock));
  await waitFor('Complete', 'job/migration');
  await create(airflowComponents(stock));
  await waitFor('Available', 'deployment', '--all');

  const bench = { cluster: kubernetes, client: kubernetes.client, signal };
  const api = common.unlimited(await connect(bench as never, { namespace, name: 'api-server' }));
  return {
    ...variant,
    kubernetes,
    namespace,
    repository,
    api,
    /** The UI's "Reparse Dag" button, which also refreshes the bundle. */
    async requestSync() {
      const { file_token } = await api('GET', '/dags/retries');
      await api('PUT', `/parseDagFile/${file_token}`).catch((error: Error) => {
        // The last request still waits for a DAG processor that has crashed.
        if (!error.message.includes('answered 409')) throw error;
      });
    },
  };
}

const extras = [
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'plugins' }, data: common.pluginFiles },
  {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: 'logs' },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '10Gi' } } },
  },
];

function customize(variant: common.Variant, name: string, spec: PodSpec): PodSpec {
  const queue = Object.entries(common.workerQueues(variant)).find(([each]) => name === `worker-${each}`)?.[1];
  const kubernetesConnection = {
    conn_type: 'kubernetes',
    extra: { in_cluster: true, xcom_sidecar_container_image: 'plenum.local/test-smtp' },
  };
  const env = {
    // Only saves time: the image has no compiled modules.
    PYTHONPYCACHEPREFIX: '/opt/airflow/logs/.bytecode',
    // A task's pod must know the executor that the task names.
    AIRFLOW__CORE__EXECUTOR: common.executorName(variant),
    AIRFLOW__CELERY__WORKER_CONCURRENCY: String(queue?.concurrency ?? 1),
    AIRFLOW__KUBERNETES_EXECUTOR__WORKER_PODS_CREATION_BATCH_SIZE: '4',
    // The XCom sidecar's own image is on Docker Hub.
    AIRFLOW_CONN_KUBERNETES_DEFAULT: JSON.stringify(kubernetesConnection),
    // The official chart sets it on workers, or they would get SIGTERM along with their tasks.
    ...(queue && { DUMB_INIT_SETSID: '0' }),
  };
  const base = {
    name: 'base',
    ...queue?.base,
    env: [...common.caseEnv(variant), ...Object.entries(env).map(([name, value]) => ({ name, value }))],
    volumeMounts: [
      { name: 'logs', mountPath: '/opt/airflow/logs' },
      ...Object.keys(common.pluginFiles).map((file) => ({
        name: 'plugins',
        mountPath: `/opt/airflow/plugins/${file}`,
        subPath: file,
      })),
    ],
  };
  const volumes = [
    { name: 'logs', persistentVolumeClaim: { claimName: 'logs' } },
    { name: 'plugins', configMap: { name: 'plugins' } },
  ];
  const securityContext = { fsGroup: 50000, fsGroupChangePolicy: 'OnRootMismatch' };
  return mergePodTemplate({ spec }, { spec: { containers: [base], volumes, securityContext } }).spec;
}
