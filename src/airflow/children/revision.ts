// A pod's revision is a digest of its template and of every Secret and ConfigMap value that it reads. So a change
// restarts exactly the pods that it concerns.
import { nativeSidecarAnnotation } from '../../api/labels.ts';
import type { NetworkSettings } from '../../api/platform.ts';
import { digest } from '../../kube/digest.ts';
import type { PodTemplate } from '../../kube/objects.ts';
import { withNetworkSettings } from '../../platform/network.ts';
import { isPlenums, type StepContext } from '../engine/context.ts';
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

export interface StampedPod {
  template: PodTemplate;
  inputDigests: Record<string, string>;
}

/** `finishPod`, which also gives a digest of each input, by its id. */
export async function stampPod(
  step: StepContext,
  template: PodTemplate,
  network: NetworkSettings = step.controller.settings.network,
): Promise<StampedPod> {
  const { placement } = step.controller;
  const placed = placement.place(
    withNetworkSettings(template, network),
    step.cluster.metadata.namespace ?? '',
  );
  const inputs = inputsOf(placed.spec);
  const values = await Promise.all(inputs.map((input) => readInput(step, input)));
  const annotations = {
    ...(placed.spec.restartPolicy === 'Never' && nativeSidecarAnnotation),
    ...placed.metadata?.annotations,
    [revisionAnnotation]: digest([placed, values]),
  };
  return {
    template: { ...placed, metadata: { ...placed.metadata, annotations } },
    inputDigests: Object.fromEntries(
      inputs.map((input, index) => [inputId(input), digest(values[index], 8)]),
    ),
  };
}

/** Halts if the input is missing, unless it is optional. */
export async function readInput(step: StepContext, input: Input): Promise<unknown> {
  const { kind, name, key, optional } = input;
  const object = await (kind === 'Secret' ? step.secret(name) : step.configMap(name));
  const data: Record<string, string> = {
    ...object?.data,
    ...(object && 'binaryData' in object && object.binaryData),
  };
  // The uid is a salt, because people who can't read the Secret can see the digests.
  const value = [kind === 'Secret' && object?.metadata.uid, key ? data[key] : data];
  // A release may add to Plenum's own objects, but changes no key that is in use.
  if (isPlenums(object) ? key && key in data : (key ?? object)) step.hold?.noteInput(inputId(input), value);
  // The template of a cluster that waits for its turn is not applied.
  if (optional || step.hold?.isActive) return value;
  if (!object) throw new Halt(missing(kind, name));
  if (key && data[key] === undefined) throw new Halt(missingKey(kind, name, key));
  return value;
}
