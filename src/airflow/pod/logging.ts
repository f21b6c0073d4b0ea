import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { Workload } from '../../api/airflow/components.ts';
import { durationMs } from '../../api/fields.ts';
import type { PlatformSettings } from '../../api/platform.ts';
import type { Container, EnvVar } from '../../kube/objects.ts';
import { mergePodTemplate } from '../../kube/strategic-merge.ts';
import { literal, podIdentityEnv, type PodPart } from './base.ts';
import { configEnv } from './env.ts';

const mount = { name: 'plenum-logs', mountPath: '/logs' };
const airflowUserId = 50_000;

export function logLevel({ logging }: Workload): EnvVar[] {
  return logging?.level ? configEnv({ logging: { logging_level: logging.level } }) : [];
}

/** The user's log shipper as a native sidecar. The variables make `plenum_airflow.logs.relay` write files for it. */
export function logShipper(cluster: AirflowCluster, settings: PlatformSettings): PodPart {
  const { logging } = cluster.spec;
  if (!logging?.sidecar) return {};
  const defaults: Container = {
    name: logging.sidecar.name,
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: {
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
      // Most shippers' images start as root unless told otherwise.
      ...(!settings.assignedUserIds && { runAsUser: airflowUserId }),
    },
  };
  const owned = { name: defaults.name, restartPolicy: 'Always', volumeMounts: [mount] };
  const { initContainers } = mergePodTemplate(
    { spec: { containers: [], initContainers: [defaults] } },
    { spec: { initContainers: [logging.sidecar, owned] } },
  ).spec;
  return {
    container: {
      env: [
        literal('PLENUM_LOG_FOLDER', mount.mountPath),
        literal('PLENUM_LOG_FLUSH_SECONDS', durationMs(logging.flushTime) / 1000),
        ...podIdentityEnv,
      ],
      volumeMounts: [mount],
    },
    spec: { initContainers, volumes: [{ name: mount.name, emptyDir: {} }] },
  };
}
