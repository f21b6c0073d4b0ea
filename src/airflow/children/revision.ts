// A pod's revision is a digest of its template and of every Secret and ConfigMap value that it reads. So a change
// restarts exactly the pods that it concerns.
import { digest } from '../../kube/digest.ts';
import type { PodTemplate } from '../../kube/objects.ts';
import { withNetworkSettings } from '../../platform/network.ts';
import type { StepContext } from '../engine/context.ts';
import { Halt, missing, missingKey } from '../engine/outcome.ts';
import { inputId, inputsOf, type Input } from '../pod/inputs.ts';

export const revisionAnnotation = 'plenum.dev/revision';

export function revisionOf(pod: Pick<PodTemplate, 'metadata'> | undefined): string | undefined {
  return pod?.metadata?.annotations?.[revisionAnnotation];
}

/** Adds the platform's network settings and placement, and the revision. Halts if an input is missing. */
export async function finishPod(step: StepContext, template: PodTemplate): Promise<PodTemplate> {
  return (await stampPod(step, template)).template;
}

/** `finishPod`, which also gives a digest of each input, by its id. */
export async function stampPod(
  step: StepContext,
  template: PodTemplate,
  { callsOut = true } = {},
): Promise<{ template: PodTemplate; inputDigests: Record<string, string> }> {
  const { placement, settings } = step.controller;
  // The bundle has Node's own root certificates, so it may change with any release of Plenum.
  const network = callsOut ? settings.network : { ...settings.network, trustedCa: '' };
  const placed = placement.place(
    withNetworkSettings(template, network),
    step.cluster.metadata.namespace ?? '',
  );
  const inputs = inputsOf(placed.spec);
  const values = await Promise.all(inputs.map((input) => readInput(step, input)));
  const annotations = { ...placed.metadata?.annotations, [revisionAnnotation]: digest([placed, values]) };
  return {
    template: { ...placed, metadata: { ...placed.metadata, annotations } },
    inputDigests: Object.fromEntries(
      inputs.map((input, index) => [inputId(input), digest(values[index], 8)]),
    ),
  };
}

async function readInput(step: StepContext, { kind, name, key, optional }: Input): Promise<unknown> {
  const object = await (kind === 'Secret' ? step.secret(name) : step.configMap(name));
  const data: Record<string, string> = {
    ...object?.data,
    ...(object && 'binaryData' in object && object.binaryData),
  };
  if (!optional && !object) throw new Halt(missing(kind, name));
  if (!optional && key && data[key] === undefined) throw new Halt(missingKey(kind, name, key));
  // The uid is a salt, because people who can't read the Secret can see the digests.
  return [kind === 'Secret' && object?.metadata.uid, key ? data[key] : data];
}
