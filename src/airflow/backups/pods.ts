import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { EnvVar, PodTemplate } from '../../kube/objects.ts';
import {
  jobEnv,
  jobPaths,
  type FetchRequest,
  type UploadRequest,
} from '../../programs/database-job/protocol.ts';
import type { BucketLocation } from '../../storage/location.ts';
import { childName, ports, serviceHost } from '../names.ts';
import { fromSecret, literal } from '../pod/base.ts';
import {
  databaseCaMounts,
  databaseName,
  fernetKey,
  postgresId,
  type Mounts,
} from '../pod/database-access.ts';
import {
  databaseJobPod,
  mergeMounts,
  plenumStage,
  type DatabaseJobInputs,
  type Stage,
} from '../pod/database-job.ts';
import { dumpScript, loadScript, scriptEnv } from './dump-scripts.ts';

export function backupPod(inputs: DatabaseJobInputs, request: UploadRequest): PodTemplate {
  const key = fernetKey(inputs.cluster, jobEnv.fernetKey);
  return databaseJobPod(inputs, 'backup', [
    postgresStage(inputs, 'dump', dumpScript),
    plenumStage(inputs, request, [key], [workFolder, bucketSecrets(request.bucket)]),
  ]);
}

export function restorePod(inputs: DatabaseJobInputs, request: FetchRequest): PodTemplate {
  const mounts = [workFolder, bucketSecrets(request.bucket), databaseCaMounts(inputs.cluster)];
  return databaseJobPod(inputs, 'restore', [
    plenumStage(inputs, request, directLogin(inputs.cluster), mounts),
    postgresStage(inputs, 'load', loadScript, [literal(scriptEnv.origin, request.origin)]),
  ]);
}

function postgresStage(
  { cluster, settings }: DatabaseJobInputs,
  name: string,
  script: string,
  env: EnvVar[] = [],
): Stage {
  return {
    name,
    image: settings.databaseImage,
    command: ['sh', '-c', script.replaceAll('$', '$$$$')],
    env: [...directLogin(cluster), literal(scriptEnv.work, jobPaths.work), ...env],
    // The image starts as root unless told otherwise.
    ...(!settings.assignedUserIds && { securityContext: { runAsUser: postgresId } }),
    ...mergeMounts([workFolder, databaseCaMounts(cluster)]),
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
  return mergeMounts(
    [...names].map((secretName, index) => ({
      volumes: [{ name: `bucket-${index}`, secret: { secretName } }],
      volumeMounts: [
        { name: `bucket-${index}`, mountPath: `${jobPaths.secrets}/${secretName}`, readOnly: true },
      ],
    })),
  );
}
