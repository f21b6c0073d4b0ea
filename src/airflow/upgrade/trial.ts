import type { PodTemplate } from '../../kube/objects.ts';
import { serviceAccounts } from '../../kube/resources.ts';
import { finishPod } from '../children/revision.ts';
import type { StepContext } from '../engine/context.ts';
import { childName } from '../names.ts';
import { airflowPod, podInputs } from '../pod/airflow-pod.ts';
import { literal, type AirflowImage } from '../pod/base.ts';
import { withSecretMasks } from '../pod/secret-masks.ts';

/**
 * A pod that succeeds if the image holds that version, fits Plenum's patches, and imports the DAGs that import today.
 * It has the DAG processor's settings and cloud identity, because a DAG file may need them as it is imported.
 */
export async function trialPod(
  step: StepContext,
  image: AirflowImage,
  version: string,
): Promise<PodTemplate> {
  const { cluster, controller } = step;
  const processor = childName(cluster, 'dag-processor');
  const serviceAccountName = step.child(serviceAccounts, processor) ? processor : childName(cluster, 'jobs');
  const container = {
    args: ['python', '-m', 'plenum_airflow', 'trial'],
    env: [literal('PLENUM_AIRFLOW_VERSION', version)],
  };
  const inputs = await podInputs(step, image);
  const pod = airflowPod(inputs, {
    role: 'migration',
    defaultResources: controller.settings.resources.dagProcessor,
    workload: cluster.spec.components.dagProcessor,
    refinement: { ...cluster.spec.jobs, resources: undefined },
    parts: [{ container, spec: { serviceAccountName, restartPolicy: 'Never' } }],
  });
  const { metadata, spec } = await withSecretMasks(step, pod);
  // A sidecar would keep the Job from ending, and a probe looks for a main loop.
  const containers = spec.containers
    .filter(({ name }) => name === 'base')
    .map(({ startupProbe, readinessProbe, livenessProbe, ...rest }) => rest);
  return finishPod(step, { metadata, spec: { ...spec, containers } });
}
