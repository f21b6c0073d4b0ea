import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { ExternalDatabase } from '../../api/airflow/database.ts';
import type { PlatformSettings } from '../../api/platform.ts';
import { dumpScript, loadScript, scriptEnv } from './dump-scripts.ts';
import {
  jobEnv,
  jobPaths,
  type FetchRequest,
  type JobRequest,
  type UploadRequest,
} from '../../programs/database-job/protocol.ts';
import type { Container, EnvVar, PodTemplate, Resources } from '../../kube/objects.ts';
import type { BucketLocation } from '../../storage/location.ts';
import { childName, ports, serviceHost, type Component } from '../names.ts';
import { fromSecret, literal, restrictedPod } from '../pod/base.ts';
import { caMounts, databaseCaMounts, fernetKey, type Mounts } from '../pod/database-access.ts';
import { databaseName, postgresId } from '../database/pods.ts';

interface Inputs {
  cluster: AirflowCluster;
  settings: PlatformSettings;
}

/** A container, and the volumes that it mounts. */
type Stage = Container & Mounts;

/** Tries the user's own URI from where Airflow will run. */
export function checkPod(
  inputs: Inputs,
  { secretRef, directSecretRef, caSecretRef }: ExternalDatabase,
  { firstContact }: { firstContact: boolean },
): PodTemplate {
  const env = [
    fromSecret(jobEnv.uri, secretRef.name, secretRef.key),
    ...(directSecretRef ? [fromSecret(jobEnv.directUri, directSecretRef.name, directSecretRef.key)] : []),
    ...(firstContact ? [fernetKey(inputs.cluster, jobEnv.fernetKey)] : []),
  ];
  const mounts = caSecretRef ? [caMounts(caSecretRef)] : [];
  return inStages(inputs, 'database', [plenum(inputs, { verb: 'check', hasCa: !!caSecretRef }, env, mounts)]);
}

export function backupPod(inputs: Inputs, order: UploadRequest): PodTemplate {
  const key = fernetKey(inputs.cluster, jobEnv.fernetKey);
  return inStages(inputs, 'backup', [
    postgres(inputs, 'dump', dumpScript),
    plenum(inputs, order, [key], [workFolder, bucketSecrets(order.bucket)]),
  ]);
}

export function restorePod(inputs: Inputs, order: FetchRequest): PodTemplate {
  const mounts = [workFolder, bucketSecrets(order.bucket), databaseCaMounts(inputs.cluster)];
  return inStages(inputs, 'restore', [
    plenum(inputs, order, directLogin(inputs.cluster), mounts),
    postgres(inputs, 'load', loadScript, [literal(scriptEnv.origin, order.origin)]),
  ]);
}

/** Each stage starts only once the one before it has succeeded. */
function inStages(
  { cluster, settings }: Inputs,
  component: Exclude<Component, 'config'>,
  stages: Stage[],
): PodTemplate {
  const volumes = new Map(stages.flatMap((stage) => stage.volumes).map((volume) => [volume.name, volume]));
  const spec = {
    restartPolicy: 'Never',
    serviceAccountName: childName(cluster, component),
    automountServiceAccountToken: component === 'restore',
    volumes: [...volumes.values()],
  };
  const resources = settings.resources.job as Resources | undefined;
  const pods = stages.map(({ volumes, ...container }) =>
    restrictedPod(cluster, component, { ...container, resources }, spec),
  );
  return pods.reduce((earlier, pod) => ({
    ...pod,
    spec: {
      ...pod.spec,
      initContainers: [...(earlier.spec.initContainers ?? []), ...earlier.spec.containers],
    },
  }));
}

function plenum({ settings }: Inputs, order: JobRequest, env: EnvVar[], mounts: Mounts[]): Stage {
  return {
    name: order.verb,
    image: settings.image,
    args: ['node', 'dist/database-job.js'],
    env: [literal(jobEnv.request, JSON.stringify(order)), ...env],
    ...together(mounts),
  };
}

function postgres({ cluster, settings }: Inputs, name: string, script: string, env: EnvVar[] = []): Stage {
  return {
    name,
    image: settings.databaseImage,
    command: ['sh', '-c', script.replaceAll('$', '$$$$')],
    env: [...directLogin(cluster), literal(scriptEnv.work, jobPaths.work), ...env],
    // The image starts as root unless told otherwise.
    ...(!settings.assignedUserIds && { securityContext: { runAsUser: postgresId } }),
    ...together([workFolder, databaseCaMounts(cluster)]),
  };
}

function directLogin(cluster: AirflowCluster): EnvVar[] {
  if (cluster.spec.database.external) {
    const login = childName(cluster, 'database-login');
    return [
      fromSecret(jobEnv.uri, login, 'direct-uri'),
      fromSecret(jobEnv.password, login, 'direct-password'),
    ];
  }
  const address = `${serviceHost(cluster, 'database')}:${ports.database}`;
  return [
    literal(jobEnv.uri, `postgresql://${databaseName}@${address}/${databaseName}`),
    fromSecret(jobEnv.password, childName(cluster, 'database'), 'password'),
  ];
}

const workFolder: Mounts = {
  volumes: [{ name: 'work', emptyDir: {} }],
  volumeMounts: [{ name: 'work', mountPath: jobPaths.work }],
};

function bucketSecrets({ credentialsSecretRef, caSecretRef }: BucketLocation): Mounts {
  const names = new Set([credentialsSecretRef, caSecretRef].flatMap((ref) => ref?.name ?? []));
  return together(
    [...names].map((secretName, index) => ({
      volumes: [{ name: `bucket-${index}`, secret: { secretName } }],
      volumeMounts: [
        { name: `bucket-${index}`, mountPath: `${jobPaths.secrets}/${secretName}`, readOnly: true },
      ],
    })),
  );
}

function together(all: Mounts[]): Mounts {
  return {
    volumes: all.flatMap(({ volumes }) => volumes),
    volumeMounts: all.flatMap(({ volumeMounts }) => volumeMounts),
  };
}
