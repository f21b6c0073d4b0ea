import { isRecord } from './json.ts';
import type { PodTemplate } from './objects.ts';

/** The lists of a pod that merge item by item, and the field that pairs their items. Other lists are replaced. */
const mergeKeys = new Map([
  ['containers', 'name'],
  ['initContainers', 'name'],
  ['env', 'name'],
  ['volumes', 'name'],
  ['imagePullSecrets', 'name'],
  ['resourceClaims', 'name'],
  ['schedulingGates', 'name'],
  ['volumeMounts', 'mountPath'],
  ['volumeDevices', 'devicePath'],
  ['ports', 'containerPort'],
  ['hostAliases', 'ip'],
  ['topologySpreadConstraints', 'topologyKey'],
]);

/** A variable has one source and a volume one type, so a mix of two is never valid. */
const replacedWhole = new Set(['env', 'volumes']);
const probeHandlers = ['exec', 'httpGet', 'tcpSocket', 'grpc'];

/**
 * Merges partial templates into a pod template, as `kubectl patch` does: `null` removes a field, and
 * `$patch: delete` or `$patch: replace` work on an object. Existing list items keep their places.
 */
export function mergePodTemplate(base: PodTemplate, ...patches: (object | undefined)[]): PodTemplate {
  return patches.reduce<unknown>((merged, patch) => merge(merged, patch, ''), base) as PodTemplate;
}

function merge(base: unknown, patch: unknown, field: string): unknown {
  if (patch === undefined) return base;
  if (patch === null) return undefined;
  if (Array.isArray(patch))
    return mergeKeys.has(field) ? mergeList(Array.isArray(base) ? base : [], patch, field) : patch;
  if (!isRecord(patch)) return patch;

  const { $patch: directive, ...changes } = patch;
  if (directive === 'delete') return undefined;
  const merged = new Map(isRecord(base) && directive !== 'replace' ? Object.entries(base) : []);
  if (field.endsWith('Probe') && probeHandlers.some((handler) => handler in changes)) {
    for (const handler of probeHandlers) if (!(handler in changes)) merged.delete(handler);
  }
  for (const [key, change] of Object.entries(changes)) merged.set(key, merge(merged.get(key), change, key));
  return Object.fromEntries([...merged].filter(([, value]) => value !== undefined));
}

function mergeList(base: unknown[], patch: unknown[], field: string): unknown[] {
  const identify = (item: unknown): unknown =>
    (isRecord(item) ? item[mergeKeys.get(field) ?? ''] : undefined) ?? item;
  const items = new Map(base.map((item) => [identify(item), item]));
  for (const change of patch) {
    const id = identify(change);
    items.set(id, merge(replacedWhole.has(field) ? undefined : items.get(id), change, ''));
  }
  return [...items.values()].filter((item) => item !== undefined);
}
