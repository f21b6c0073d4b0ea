// What a task's code may do, in a pod of its own or on a Celery worker: TaskOperator's and KubernetesPodOperator's calls.
import type { PolicyRule } from '../../kube/objects.ts';
import { roleBindings } from '../../kube/resources.ts';
import { applyServiceAccount, bindingOf, coreRule, taskRule } from '../children/service-account.ts';
import type { StepContext } from '../engine/context.ts';
import { childMetadata } from '../names.ts';
import type { PodInputs } from '../pod/airflow-pod.ts';
import { literal, type PodPart } from '../pod/base.ts';

/** From chart/templates/confined-exec.yaml. */
const execRole = 'plenum-confined-exec';

const containerRule = (verb: string): PolicyRule => ({
  apiGroups: ['plenum.dev'],
  resources: ['containers'],
  verbs: [verb],
});

export async function applyTaskAccount(step: StepContext, role: 'task' | 'worker'): Promise<void> {
  const { cluster } = step;
  const metadata = childMetadata(cluster, role, role);
  const rules: PolicyRule[] = [
    taskRule('create', 'get', 'list', 'watch', 'patch'),
    coreRule('pods', 'create', 'get', 'list', 'patch', 'delete'),
    coreRule('pods/log', 'get'),
    coreRule('events', 'list'),
    // Admission policies ask for these: chart/templates/confined-exec.yaml, and the one of src/airflow/confinement.
    ...(cluster.spec.trustDagAuthors
      ? [containerRule('exec')]
      : [
          { ...containerRule('exec'), resourceNames: [`airflow-xcom-${cluster.metadata.name}`] },
          containerRule('launch'),
        ]),
  ];
  await applyServiceAccount(step, metadata, {
    annotations: cluster.spec.serviceAccountAnnotations?.[role],
    rules,
  });
  await step.apply(roleBindings, {
    metadata: { ...metadata, name: `${metadata.name}-exec` },
    ...bindingOf(step, metadata.name, { kind: 'ClusterRole', name: execRole }),
  });
}

/** The image for KubernetesPodOperator's XCom sidecar. */
export function xcomSidecar({ cluster, image }: PodInputs): PodPart {
  const sidecar = { image: image.base, pullSecrets: cluster.spec.imagePullSecrets ?? [] };
  return { container: { env: [literal('PLENUM_SIDECAR_IMAGE', JSON.stringify(sidecar))] } };
}
