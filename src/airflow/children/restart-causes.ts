// Says why a workload's pods are replaced. It gives names only, never values, because those may be secrets.
import { sameJson } from '../../kube/json.ts';
import type { Container, Deployment, PodTemplate, StatefulSet } from '../../kube/objects.ts';
import { inputId, inputsOf } from '../pod/inputs.ts';
import { pythonVolumeName } from '../pod/python-package.ts';
import { revisionAnnotation } from './revision.ts';

/** On a workload: a JSON object with the digest of each Secret and ConfigMap that its pods read. */
export const inputsAnnotation = 'plenum.dev/input-digests';

const maxCauses = 10;

type Workload = Deployment | StatefulSet;

/** What differs between two versions of a workload, as a phrase. Undefined if its pods stay. */
export function restartCauses(before: Workload, after: Workload): string | undefined {
  const [from, to] = [before, after].map(({ spec }) => spec?.template as PodTemplate | undefined);
  if (!from || !to || sameJson(from, to)) return undefined;
  const causes = [...new Set([...changedInputs(before, after, to), ...changedFields(from, to)])];
  const more = causes.length > maxCauses ? [`${causes.length - maxCauses} more`] : [];
  return new Intl.ListFormat('en').format([...causes.slice(0, maxCauses), ...more]) || 'its pod template';
}

/** An input that was added or removed shows among the changed fields instead. */
function changedInputs(before: Workload, after: Workload, { spec }: PodTemplate): string[] {
  const [old, current] = [inputDigestsOf(before), inputDigestsOf(after)];
  return inputsOf(spec)
    .filter((input) => inputId(input) in old && old[inputId(input)] !== current[inputId(input)])
    .map(({ kind, name, key }) => `${key ? `the key "${key}" of ` : ''}the ${kind} "${name}"`);
}

function inputDigestsOf({ metadata }: Workload): Record<string, unknown> {
  try {
    return { ...(JSON.parse(metadata.annotations?.[inputsAnnotation] ?? '{}') as object) };
  } catch {
    // Someone edited the annotation.
    return {};
  }
}

function changedFields(before: PodTemplate, after: PodTemplate): string[] {
  const [old, current] = [partsOf(before), partsOf(after)];
  return [
    ...changedKeys(old.containers, current.containers).flatMap((name) =>
      containerChanges(name, old.containers[name], current.containers[name]),
    ),
    ...changedKeys(old.volumes, current.volumes).map((name) =>
      name === pythonVolumeName ? 'Plenum’s Python package' : `the volume ${name}`,
    ),
    ...changedKeys(old.otherFields, current.otherFields).map((field) => `the pod’s ${field}`),
    ...changedKeys(before.metadata?.labels, after.metadata?.labels).map((key) => `the label ${key}`),
    ...changedKeys(before.metadata?.annotations, after.metadata?.annotations)
      .filter((key) => key !== revisionAnnotation)
      .map((key) => `the annotation ${key}`),
  ];
}

function partsOf({ spec: { containers, initContainers = [], volumes, ...otherFields } }: PodTemplate) {
  return { containers: byName([...initContainers, ...containers]), volumes: byName(volumes), otherFields };
}

function containerChanges(
  name: string,
  before: Container | undefined,
  after: Container | undefined,
): string[] {
  if (!before || !after) return [`the container ${name}`];
  return changedKeys(before, after).flatMap((field) =>
    field === 'env'
      ? changedKeys(byName(before.env), byName(after.env)).map((variable) => `the variable ${variable}`)
      : `the ${field} of the container ${name}`,
  );
}

function byName<T extends { name: string }>(items: T[] = []): Record<string, T> {
  return Object.fromEntries(items.map((item) => [item.name, item]));
}

function changedKeys(before: object = {}, after: object = {}): string[] {
  const [old, current] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...current.keys(), ...old.keys()])].filter(
    (key) => !sameJson(old.get(key) ?? null, current.get(key) ?? null),
  );
}
