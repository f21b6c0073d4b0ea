// What stock Airflow and Plenum have in common, so that a case can't tell them apart.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { AirflowApi } from '../../../bench/airflow/api.ts';
import { airflowImages } from '../../../src/local/images/catalog.ts';
import { addImage } from '../../../src/local/index.ts';
import { packagePath } from '../../../src/package-root.ts';
import type { Repository } from '../../support/git-server.ts';
import type { LocalKubernetes } from '../../support/local-cluster.ts';

export type Executor = 'kubernetes' | 'celery';

export interface Variant {
  version: string;
  executor: Executor;
  /** Plenum keeps its pods for many tasks. The results must be the same as with a pod for each. */
  reuse?: true;
}

export const variants: Variant[] = airflowImages.flatMap(({ version }) =>
  (['kubernetes', 'celery'] as const).map((executor) => ({ version: version!, executor })),
);
export const nameOf = ({ version, executor }: Variant) => `${version}-${executor}`;

export interface System extends Variant {
  kubernetes: LocalKubernetes;
  namespace: string;
  repository: Repository;
  api: (method: string, path: string, body?: object, headers?: Record<string, string>) => Promise<any>;
  /** What a user does to have a commit read soon. */
  requestSync(): Promise<unknown>;
}

/** Bound to a signal that never aborts, because a case sets its own limits. */
export function unlimited(api: AirflowApi): System['api'] {
  const { signal } = new AbortController();
  return (method, path, ...rest) => api({ signal } as never, method, `/api/v2${path}`, ...rest);
}

function filesOf(name: string): Record<string, string> {
  const folder = packagePath(`test/conformance/${name}`);
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.endsWith('.pyc'))
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, 'utf8')]));
}

export const repositoryFiles = filesOf('repository');
export const pluginFiles = {
  ...filesOf('plugins'),
  'conformance_witness.py': repositoryFiles['dags/witness.py']!,
  'big_pod.yaml': repositoryFiles['dags/big_pod.yaml']!,
};

export const executorName = ({ executor }: Variant) =>
  executor === 'celery' ? 'CeleryExecutor' : 'KubernetesExecutor';

/** The settings that the cases need, on both systems. */
export function caseEnv(variant: Variant) {
  const smtp = { disable_tls: true, disable_ssl: true, from_email: 'airflow@example.com' };
  const values = {
    CONFORMANCE_EXECUTOR: executorName(variant),
    AIRFLOW__CORE__TEST_CONNECTION: 'Enabled',
    // Five minutes by default, which is how long a lost worker's task would take.
    AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT: '120',
    // With uv, an empty virtualenv needs a package index.
    AIRFLOW__STANDARD__VENV_INSTALL_METHOD: 'pip',
    // Airflow 3.1 sends mails by these, and later versions by the connection.
    AIRFLOW__SMTP__SMTP_HOST: 'mail',
    AIRFLOW__SMTP__SMTP_PORT: '2525',
    AIRFLOW__SMTP__SMTP_STARTTLS: 'False',
    AIRFLOW_CONN_SMTP_DEFAULT: JSON.stringify({ conn_type: 'smtp', host: 'mail', port: 2525, extra: smtp }),
  };
  return Object.entries(values).map(([name, value]) => ({ name, value }));
}

/** The `base` container of each queue's Celery worker. Cases that harm a worker use `fragile`. */
export function workerQueues({ version }: Variant) {
  const capabilities = { add: ['SETUID', 'SETGID', 'AUDIT_WRITE', 'KILL'] };
  return {
    default: { concurrency: 8, base: {} },
    fragile: { concurrency: 1, base: { resources: { limits: { memory: '1500Mi' } } } },
    sudo: {
      concurrency: 1,
      base: { image: sudoImage(version), securityContext: { allowPrivilegeEscalation: true, capabilities } },
    },
  };
}

const sudoImage = (version: string) => `plenum.local/test-sudo:${version}`;

/** Builds that version's image, and one with sudo on it. Returns the first one's reference. */
export async function addImages({ version }: Variant): Promise<string> {
  const base = airflowImages.find((image) => image.version === version)!;
  const folder = packagePath('test/images/sudo');
  await addImage(base);
  await addImage({ id: `test-sudo-${version}`, folder, base, reference: sudoImage(version) });
  return base.reference!;
}
