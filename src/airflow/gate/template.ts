import type { PodTemplate } from '../../kube/objects.ts';
import { configMaps } from '../../kube/resources.ts';
import { mergePodTemplate } from '../../kube/strategic-merge.ts';
import { mirrored } from '../../platform/network.ts';
import { finishPod } from '../children/revision.ts';
import type { StepContext } from '../engine/context.ts';
import { childMetadata, childName } from '../names.ts';
import { airflowPod, type PodInputs } from '../pod/airflow-pod.ts';
import { podIdentityEnv, type AirflowImage } from '../pod/base.ts';
import { withSecretMasks } from '../pod/secret-masks.ts';

/**
 * Published together with the components, so that checks go on with what Airflow runs even while an upgrade is held
 * up. The commit that mends the DAGs for the new version has to pass.
 */
export async function publishGateTemplate(step: StepContext, inputs: PodInputs): Promise<void> {
  const template = await finishPod(step, await gatePod(step, inputs));
  const data = { 'pod.json': JSON.stringify(template), image: inputs.image.reference };
  await step.apply(configMaps, { metadata: childMetadata(step.cluster, 'gate', 'config'), data });
}

export function publishedTemplate(step: StepContext): PodTemplate | undefined {
  const text = step.child(configMaps, childName(step.cluster, 'gate'))?.data?.['pod.json'];
  return text ? (JSON.parse(text) as PodTemplate) : undefined;
}

/** The image that the components were last given, by its name before any mirror. */
export function publishedImage(step: StepContext): string | undefined {
  return step.child(configMaps, childName(step.cluster, 'gate'))?.data?.image;
}

export function withImage(
  step: StepContext,
  template: PodTemplate,
  { reference, part }: AirflowImage,
): PodTemplate {
  const image = mirrored(reference, step.controller.settings.network);
  return mergePodTemplate(template, { spec: { ...part?.spec, containers: [{ name: 'base', image }] } });
}

/** A file must meet here what it will meet in the DAG processor, but for the database and the fernet key. */
async function gatePod(step: StepContext, inputs: PodInputs): Promise<PodTemplate> {
  const { cluster, settings } = inputs;
  const pod = airflowPod(inputs, {
    role: 'gate',
    defaultResources: { ...settings.resources.dagProcessor, requests: settings.resources.task?.requests },
    workload: cluster.spec.components.dagProcessor,
    parts: [
      {
        container: { env: podIdentityEnv },
        spec: {
          serviceAccountName: childName(cluster, 'dag-processor'),
          automountServiceAccountToken: false,
        },
      },
    ],
  });
  // The user's probes watch a DAG processor.
  const base = { name: 'base', startupProbe: null, readinessProbe: null, livenessProbe: null };
  return mergePodTemplate(await withSecretMasks(step, pod), {
    spec: { containers: [base], restartPolicy: 'Never', terminationGracePeriodSeconds: 2 },
  });
}
