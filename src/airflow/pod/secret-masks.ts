import type { EnvSource } from '../../api/airflow/pod-contents.ts';
import type { PodTemplate } from '../../kube/objects.ts';
import { mergePodTemplate } from '../../kube/strategic-merge.ts';
import type { StepContext } from '../engine/context.ts';
import { literal } from './base.ts';
import { importedVariables, readSourceKeys } from './env-from.ts';

/**
 * For a pod with the DAG processor's settings, whose errors go into the status. Tells
 * python/plenum_airflow/dag_processor/masks.py which of its variables and files come from Secrets.
 */
export async function withSecretMasks(step: StepContext, pod: PodTemplate): Promise<PodTemplate> {
  const [base] = pod.spec.containers;
  const sources = (base?.envFrom ?? []).filter(({ secretRef }) => secretRef?.name) as EnvSource[];
  const imported = importedVariables(sources, await readSourceKeys(step, sources)).map(
    ({ variable }) => variable,
  );
  const secretNames = [...(base?.env ?? []), ...imported].flatMap(({ name, valueFrom }) =>
    valueFrom?.secretKeyRef ? name : [],
  );
  const env = [
    literal('PLENUM_SECRET_VARIABLES', secretNames.join(',')),
    literal('PLENUM_SECRET_MOUNTS', JSON.stringify(secretMounts(pod))),
  ];
  return mergePodTemplate(pod, { spec: { containers: [{ name: 'base', env }] } });
}

function secretMounts({ spec: { volumes = [], containers } }: PodTemplate): string[] {
  const names = volumes
    .filter(({ secret, projected }) => secret ?? projected?.sources?.some((source) => source.secret))
    .map(({ name }) => name);
  return (containers[0]?.volumeMounts ?? []).flatMap(({ name, mountPath }) =>
    names.includes(name) ? mountPath : [],
  );
}
