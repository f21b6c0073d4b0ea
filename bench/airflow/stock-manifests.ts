// Airflow as it comes, with nothing of Plenum's. Only what it can't run without is set, unless a comment says why.
import { randomBytes } from 'node:crypto';
import type { Container, PodSpec } from '../../src/kube/objects.ts';
import type { PodSettings } from './system.ts';

export interface Stock extends PodSettings {
  namespace: string;
  repository: string;
  /** Celery's queues, each with a worker. With none, tasks run under the KubernetesExecutor. */
  celery?: { brokerImage: string; queues: string[] };
  /** More of the Git bundle's arguments. */
  bundle?: object;
  /** Changes each Airflow pod. A worker's name is `worker-QUEUE`. */
  customize?: (name: string, pod: PodSpec) => PodSpec;
}

const components = {
  scheduler: 'scheduler',
  apiServer: 'api-server',
  triggerer: 'triggerer',
  dagProcessor: 'dag-processor',
};

const labelsOf = (name: string) => ({ 'app.kubernetes.io/component': name });
const object = (apiVersion: string, kind: string, name: string, rest: object): object => ({
  apiVersion,
  kind,
  metadata: { name },
  ...rest,
});
export const service = (name: string, port: number): object =>
  object('v1', 'Service', name, { spec: { selector: labelsOf(name), ports: [{ port }] } });
export const deployment = (name: string, pod: object): object =>
  object('apps/v1', 'Deployment', name, {
    spec: {
      selector: { matchLabels: labelsOf(name) },
      strategy: { type: 'Recreate' },
      // Nothing is measured while these stop.
      template: { metadata: { labels: labelsOf(name) }, spec: { terminationGracePeriodSeconds: 1, ...pod } },
    },
  });
const everySecond = { periodSeconds: 1, timeoutSeconds: 10, failureThreshold: 600 };

export function database({ databaseImage, resources, ...rest }: Stock): object[] {
  const password = randomBytes(16).toString('hex');
  const secret = {
    POSTGRES_PASSWORD: password,
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: `postgresql://postgres:${password}@database/postgres`,
    AIRFLOW__CORE__EXECUTOR: rest.celery ? 'CeleryExecutor' : 'KubernetesExecutor',
    AIRFLOW__CELERY__BROKER_URL: 'redis://broker:6379/0',
    AIRFLOW__CORE__FERNET_KEY: `${randomBytes(32).toString('base64url')}=`,
    AIRFLOW__API_AUTH__JWT_SECRET: randomBytes(64).toString('hex'),
    AIRFLOW__API__SECRET_KEY: randomBytes(16).toString('hex'),
    AIRFLOW__KUBERNETES_EXECUTOR__NAMESPACE: rest.namespace,
    AIRFLOW__KUBERNETES_EXECUTOR__POD_TEMPLATE_FILE: '/template/pod.yaml',
    // So the baseline spends no time on making a user.
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS: 'True',
  };
  const postgres = {
    name: 'postgres',
    image: databaseImage,
    env: [{ name: 'PGDATA', value: '/data/pgdata' }],
    envFrom: [{ secretRef: { name: 'components' } }],
    resources: resources.database,
    startupProbe: { exec: { command: ['pg_isready', '-h', '127.0.0.1', '-U', 'postgres'] }, ...everySecond },
    volumeMounts: [{ name: 'data', mountPath: '/data' }],
  };
  return [
    object('v1', 'Secret', 'components', { stringData: secret }),
    object('v1', 'PersistentVolumeClaim', 'database', {
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '10Gi' } } },
    }),
    service('database', 5432),
    deployment('database', {
      securityContext: { runAsUser: 999, runAsGroup: 999, fsGroup: 999 },
      containers: [postgres],
      volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'database' } }],
    }),
  ];
}

function container(stock: Stock, role: string): Container {
  const { airflowImage, resources, repository, namespace } = stock;
  const bundle = {
    name: 'dags',
    classpath: 'airflow.providers.git.bundles.git.GitDagBundle',
    kwargs: { repo_url: repository, tracking_ref: 'main', ...stock.bundle },
  };
  const env = {
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: `http://api-server.${namespace}.svc:8080/execution/`,
    AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST: JSON.stringify([bundle]),
    // These two only spare the baseline work: parsing example DAGs, and one more start-up in each container.
    AIRFLOW__CORE__LOAD_EXAMPLES: 'False',
    CONNECTION_CHECK_MAX_COUNT: '0',
  };
  return {
    name: 'base',
    image: airflowImage,
    env: Object.entries(env).map(([name, value]) => ({ name, value })),
    envFrom: role === 'task' ? undefined : [{ secretRef: { name: 'components' } }],
    resources: resources[role] as Container['resources'],
  };
}

export function migration(stock: Stock): object[] {
  const containers = [{ ...container(stock, 'job'), args: ['db', 'migrate'] }];
  return [
    object('batch/v1', 'Job', 'migration', {
      spec: { template: { spec: { restartPolicy: 'Never', containers } } },
    }),
  ];
}

function celery(stock: Stock): object[] {
  if (!stock.celery) return [];
  const { brokerImage, queues } = stock.celery;
  const broker = {
    name: 'valkey',
    image: brokerImage,
    command: ['valkey-server', '--protected-mode', 'no', '--save', ''],
  };
  const worker = (queue: string): object =>
    airflowDeployment(stock, `worker-${queue}`, {
      // As in the official chart, so that a worker finishes its tasks.
      terminationGracePeriodSeconds: 600,
      containers: [{ ...container(stock, 'worker'), args: ['celery', 'worker', '--queues', queue] }],
    });
  return [service('broker', 6379), deployment('broker', { containers: [broker] }), ...queues.map(worker)];
}

function customized({ customize }: Stock, name: string, pod: PodSpec): PodSpec {
  const withAccount = { serviceAccountName: 'airflow', ...pod };
  return customize?.(name, withAccount) ?? withAccount;
}

function airflowDeployment(stock: Stock, name: string, pod: PodSpec): object {
  return deployment(name, customized(stock, name, pod));
}

export function airflowComponents(stock: Stock): object[] {
  const rbac = 'rbac.authorization.k8s.io';
  const taskPod = object('v1', 'Pod', 'task', {
    spec: customized(stock, 'task', { restartPolicy: 'Never', containers: [container(stock, 'task')] }),
  });
  const answers = { httpGet: { path: '/api/v2/version', port: 8080 }, ...everySecond };
  return [
    object('v1', 'ConfigMap', 'template', { data: { 'pod.yaml': JSON.stringify(taskPod) } }),
    object('v1', 'ServiceAccount', 'airflow', {}),
    object(`${rbac}/v1`, 'Role', 'airflow', {
      rules: [{ apiGroups: [''], resources: ['pods', 'pods/log', 'pods/exec', 'events'], verbs: ['*'] }],
    }),
    object(`${rbac}/v1`, 'RoleBinding', 'airflow', {
      roleRef: { apiGroup: rbac, kind: 'Role', name: 'airflow' },
      subjects: [{ kind: 'ServiceAccount', name: 'airflow', namespace: stock.namespace }],
    }),
    service('api-server', 8080),
    ...celery(stock),
    ...Object.entries(components).map(([role, name]) =>
      airflowDeployment(stock, name, {
        containers: [
          {
            ...container(stock, role),
            args: [name],
            startupProbe: role === 'apiServer' ? answers : undefined,
            volumeMounts: [{ name: 'template', mountPath: '/template' }],
          },
        ],
        volumes: [{ name: 'template', configMap: { name: 'template' } }],
      }),
    ),
  ];
}
