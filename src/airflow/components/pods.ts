import { defaultCleanup } from '../../api/airflow/database.ts';
import type { PodTemplate } from '../../kube/objects.ts';
import {
  airflowComponents,
  childName,
  ports,
  selectorOf,
  type ComponentKey,
  type AirflowJob,
} from '../names.ts';
import { airflowPod, type PodInputs } from '../pod/airflow-pod.ts';
import { authentication } from '../logins/pod.ts';
import { fromSecret, literal, type PodPart } from '../pod/base.ts';
import { celerySchedulerPart } from '../executors/celery/worker-pod.ts';
import { heartbeatProbes, startup } from '../pod/probes.ts';
import { queueAccess } from '../pod/queue-access.ts';
import { spreadOverNodes } from '../pod/spread.ts';
import { kubernetesSchedulerPart } from '../executors/kubernetes/task-pod.ts';

// This route needs no database, so an outage of that restarts nothing.
const versionRoute = { httpGet: { path: '/api/v2/version', port: ports.apiServer }, timeoutSeconds: 10 };

const componentParts: Record<ComponentKey, PodPart[]> = {
  scheduler: [heartbeatProbes(30)],
  // Its loop stands still while it downloads a large snapshot.
  dagProcessor: [heartbeatProbes(150)],
  triggerer: [
    heartbeatProbes(30),
    { container: { ports: [{ name: 'logs', containerPort: ports.triggererLogs }] } },
  ],
  apiServer: [
    {
      container: {
        ports: [
          { name: 'http', containerPort: ports.apiServer },
          { name: 'public', containerPort: ports.publicApiServer },
        ],
        startupProbe: { ...versionRoute, ...startup, periodSeconds: 1, failureThreshold: 600 },
        readinessProbe: versionRoute,
        livenessProbe: { ...versionRoute, failureThreshold: 6 },
        // Requests keep arriving until every proxy has heard that this pod is going.
        lifecycle: { preStop: { sleep: { seconds: 3 } } },
      },
    },
  ],
};

export function componentPod(inputs: PodInputs, key: ComponentKey): PodTemplate {
  const { cluster, settings, logs } = inputs;
  const role = airflowComponents[key];
  const features = {
    scheduler: [(cluster.spec.executor?.celery ? celerySchedulerPart : kubernetesSchedulerPart)(cluster)],
    dagProcessor: [],
    triggerer: [logs, queueAccess(cluster, settings)],
    apiServer: [logs, authentication(cluster)],
  };
  return airflowPod(inputs, {
    role,
    defaultResources: settings.resources[key],
    workload: cluster.spec.components[key],
    parts: [
      { spec: { serviceAccountName: childName(cluster, role) } },
      spreadOverNodes(selectorOf(cluster, role)),
      ...componentParts[key],
      ...features[key],
    ],
  });
}

export function jobPod(inputs: PodInputs, role: AirflowJob): PodTemplate {
  const { cluster, settings } = inputs;
  const admin = childName(cluster, 'admin');
  const env =
    role === 'cleanup'
      ? [literal('PLENUM_RETENTION_DAYS', (cluster.spec.database.cleanup ?? defaultCleanup).retentionDays)]
      : [
          fromSecret('PLENUM_ADMIN_PASSWORD', admin, 'password'),
          {
            name: 'PLENUM_ADMIN_USERNAME',
            valueFrom: { secretKeyRef: { name: admin, key: 'username', optional: true } },
          },
        ];
  return airflowPod(inputs, {
    role,
    defaultResources: settings.resources.job,
    parts: [
      {
        container: { env },
        spec: { serviceAccountName: childName(cluster, 'jobs'), restartPolicy: 'Never' },
      },
    ],
  });
}
