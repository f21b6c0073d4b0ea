import type { Subject, TaskKind } from '../api/tasks/definitions.ts';
import type { Task } from '../api/tasks/task.ts';
import { isRecord } from '../kube/json.ts';
import type { Pod } from '../kube/objects.ts';

// What a running addon can count on. The pod builder provides it, and the reporting endpoints honour it.
// Those endpoints write `status.report` of the Task and `status.tags` of the Subject; the queue writes neither.

export const mainContainer = 'main';

/** The token is bound to the pod, and the Kubernetes API refuses this audience. The kubelet renews the file. */
export const tokenAudience = 'plenum.dev/task';
export const tokenFile = '/var/run/secrets/plenum.dev/token';

export function apiUrl(operatorNamespace: string): string {
  return `http://plenum.${operatorNamespace}.svc:8080`;
}

export type Json = Record<string, unknown>;

/** What an attempt runs with, as it was when its pod was made. */
export interface ResolvedAddon {
  /** Absent if the task runs a container of its own. */
  name?: string;
  metadata: Json;
  /** `$(VAR)` in their metadata is filled in. */
  extensions: { name: string; metadata: Json }[];
}

/** On the pod: its `ResolvedAddon`, as JSON. */
export const addonAnnotation = 'plenum.dev/addon';

export function resolvedAddonOf(pod: Pod): ResolvedAddon {
  const json = pod.metadata.annotations?.[addonAnnotation];
  return json ? (JSON.parse(json) as ResolvedAddon) : { metadata: {}, extensions: [] };
}

/** The uid keeps a new task apart from the pods of a deleted one of the same name. */
export function podName({ metadata }: Task, attempt: number): string {
  const stem = metadata.name.slice(0, 48).replace(/[-.]+$/, '');
  return `${stem}-${(metadata.uid ?? '').slice(0, 8)}-${attempt}`;
}

export function tagsOf(subject: Subject | undefined): string[] {
  return [...new Set([...(subject?.spec.tags ?? []), ...(subject?.status?.tags ?? [])])];
}

export function dataOf(task: Task, kind: TaskKind | undefined): Json {
  return mergeData(kind?.spec.data, task.spec.data);
}

/** Objects merge deeply; anything else, arrays too, is replaced. */
export function mergeData(base: Json = {}, over: Json = {}): Json {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(over)) {
    const under = merged.get(key);
    merged.set(key, isRecord(under) && isRecord(value) ? mergeData(under, value) : value);
  }
  return Object.fromEntries(merged);
}
