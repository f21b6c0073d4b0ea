import { tasks, type Task, type TaskStatus } from '../api/tasks/task.ts';
import type { KubeClient } from '../kube/client.ts';
import { hasStatus, KubeError, tolerate } from '../kube/errors.ts';
import type { Informer } from '../kube/informer.ts';
import { sameJson } from '../kube/json.ts';
import { pathOf } from '../kube/resources.ts';

/**
 * Writes the fields that changed, if any, and returns the result. The addon's reports and the user's edits are no
 * conflict, however many. A state or reason that the cache has missed is (409), as after a write whose answer was lost.
 */
export async function patchStatus(
  client: KubeClient,
  cache: Informer<Task>,
  task: Task,
  status: TaskStatus,
): Promise<Task | undefined> {
  const { metadata } = task;
  const changes = task.status
    ? changesBetween(task.status, status)
    : [{ op: 'add', path: '/status', value: status }];
  if (changes.length === 0) return undefined;
  try {
    const saved = await client
      .request<Task>({
        method: 'PATCH',
        path: `${pathOf(tasks, metadata)}/status`,
        headers: { 'content-type': 'application/json-patch+json' },
        body: [{ op: 'test', path: '/metadata/uid', value: metadata.uid }, ...guardsOf(task), ...changes],
      })
      .catch(tolerate(404));
    return saved && cache.remember(saved);
  } catch (error) {
    // A failed `test` is a 422 that names no cause.
    const live = hasStatus(error, 409, 422) ? await client.get(tasks, metadata) : undefined;
    if (!live || live.metadata.resourceVersion === metadata.resourceVersion) throw error;
    cache.remember(live);
    throw new KubeError(409, 'Conflict', 'The task has changed since it was read.');
  }
}

/** Not the message: `test` may compare JSON as it is spelled, and Go escapes more characters than we do. */
function guardsOf({ metadata, status }: Task): object[] {
  // No addon reports before there is a state, so until then the version can stand for it.
  if (!status?.state || !status.reason)
    return [{ op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion }];
  return [
    { op: 'test', path: '/status/state', value: status.state },
    { op: 'test', path: '/status/reason', value: status.reason },
  ];
}

function changesBetween(before: Record<string, unknown>, after: Record<string, unknown>): object[] {
  return Object.entries(after)
    .filter(([field, value]) => !sameJson(value, before[field]))
    .map(([field, value]) => ({
      op: value === undefined ? 'remove' : 'add',
      path: `/status/${field}`,
      value,
    }));
}
