import { digest } from '../../kube/digest.ts';
import type { Deployment, Metadata, PodTemplate } from '../../kube/objects.ts';
import { deployments } from '../../kube/resources.ts';
import { withNetworkSettings } from '../../platform/network.ts';
import { childMetadata, selectorOf, type Component } from '../names.ts';
import { Halt, missing, missingKey } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import { inputsOf, type Input } from '../pod/inputs.ts';

export const revisionAnnotation = 'plenum.dev/revision';

/**
 * Fits a pod template to the platform, and stamps it with a digest of itself and of every Secret and ConfigMap value that it reads.
 * So a change restarts just the pods that it concerns. Halts if one of those is missing.
 */
export async function finishPod(step: StepContext, template: PodTemplate): Promise<PodTemplate> {
  const { placement, settings } = step.controller;
  const placed = placement.place(
    withNetworkSettings(template, settings.network),
    step.cluster.metadata.namespace ?? '',
  );
  const values = await Promise.all(inputsOf(placed.spec).map((input) => read(step, input)));
  const annotations = { ...placed.metadata?.annotations, [revisionAnnotation]: digest([placed, values]) };
  return { ...placed, metadata: { ...placed.metadata, annotations } };
}

async function read(step: StepContext, { kind, name, key, optional }: Input): Promise<unknown> {
  const object = await (kind === 'Secret' ? step.secret(name) : step.configMap(name));
  const data: Record<string, string> = {
    ...object?.data,
    ...(object && 'binaryData' in object && object.binaryData),
  };
  if (!optional && !object) throw new Halt(missing(kind, name));
  if (!optional && key && data[key] === undefined) throw new Halt(missingKey(kind, name, key));
  // The uid salts the digest, which people who can't read the Secret can see.
  return [kind === 'Secret' && object?.metadata.uid, key ? data[key] : data];
}

type DeploymentSpec = Omit<NonNullable<Deployment['spec']>, 'selector'>;

export function deploymentOf(
  metadata: Metadata,
  matchLabels: Record<string, string>,
  spec: DeploymentSpec,
): Deployment {
  return {
    metadata,
    spec: {
      revisionHistoryLimit: 2,
      selector: { matchLabels },
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 0, maxSurge: '25%' } },
      ...spec,
    },
  };
}

export function applyDeployment(
  step: StepContext,
  component: Exclude<Component, 'config'>,
  spec: DeploymentSpec,
): Promise<Deployment> {
  const { cluster } = step;
  const metadata = childMetadata(cluster, component, component);
  return step.apply(deployments, deploymentOf(metadata, selectorOf(cluster, component), spec));
}
