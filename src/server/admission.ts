import { addons, extensions, taskKinds } from '../api/tasks/definitions.ts';
import { jsonProblem } from '../api/tasks/limits.ts';
import { ApiError } from '../client/error.ts';
import type { KubeClient } from '../kube/client.ts';
import { hasStatus } from '../kube/errors.ts';
import { isRecord } from '../kube/json.ts';
import type { Resource } from '../kube/resources.ts';

/** The task specs in a request, by field path. In an update they are unchecked, and may hold anything. */
export type TaskSpecs = [path: string, spec: unknown][];

const references: { field: string; kind: Resource }[] = [
  { field: 'kind', kind: taskKinds },
  { field: 'addon', kind: addons },
  { field: 'extensions', kind: extensions },
];

/** Refuses what the CRDs can't see: oversized data, and names of things that don't exist. */
export async function admit(caller: KubeClient, namespace: string, specs: TaskSpecs): Promise<void> {
  const valuesOf = (field: string) =>
    specs.flatMap(([path, spec]) =>
      isRecord(spec) && spec[field] ? [{ path: `${path}.${field}`, value: spec[field] }] : [],
    );

  for (const { path, value } of valuesOf('data')) checkJson(path, value);

  for (const { field, kind } of references) {
    const named = valuesOf(field).flatMap(({ path, value }) =>
      [value].flat().map((name) => [name, path] as const),
    );
    try {
      for (const [name, path] of new Map(named)) {
        if (typeof name !== 'string' || (await caller.get(kind, { namespace, name }))) continue;
        const message = `${path}: there is no ${kind.kind} "${name}" in the namespace ${namespace}. Create it first, or correct the name.`;
        throw new ApiError(422, `Unknown${kind.kind}`, message);
      }
    } catch (error) {
      // Skip the check if the caller may not read these. They could create the task with kubectl anyway.
      if (!hasStatus(error, 403)) throw error;
    }
  }
}

export function checkJson(path: string, value: unknown): void {
  const problem = jsonProblem(path, value);
  if (problem) throw new ApiError(422, 'Invalid', problem);
}
