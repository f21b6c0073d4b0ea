// What an addon may change. Writes use optimistic concurrency, and are retried on a conflict.
import { subjects } from '../api/tasks/definitions.ts';
import { taskLimits } from '../api/tasks/limits.ts';
import { tasks, type Task, type TaskReport } from '../api/tasks/task.ts';
import { ApiError } from '../client/error.ts';
import type { ReportChange, TagChange } from '../client/wire.ts';
import type { KubeClient } from '../kube/client.ts';
import { backoffMs, type Clock } from '../kube/clock.ts';
import { tolerate } from '../kube/errors.ts';
import type { Pod } from '../kube/objects.ts';
import { pathOf } from '../kube/resources.ts';
import { tagsOf } from '../tasks/addon-contract.ts';
import { taskOf } from './addon-identity.ts';
import { checkJson } from './admission.ts';
import { fetchObject } from './fetch-object.ts';

export interface Attempt {
  operator: KubeClient;
  clock: Clock;
  pod: Pod;
  /** As it was when the request arrived. */
  task: Task;
}

const maxAttempts = 20;

async function retryOnConflict<T>(clock: Clock, write: (round: number) => Promise<T>): Promise<T> {
  for (let round = 1; round <= maxAttempts; round++) {
    const written = await write(round).catch(tolerate(409));
    if (written !== undefined) return written;
    await clock.sleep(Math.random() * backoffMs(round, { firstMs: 20, longestMs: 1000 }));
  }
  throw new ApiError(429, 'Contended', 'Too many are writing to this object at once. Try again.');
}

export function report(
  { operator, clock, pod, task: known }: Attempt,
  change: ReportChange,
): Promise<TaskReport> {
  if (change.result) checkJson('result', change.result);
  return retryOnConflict(clock, async (round) => {
    const { metadata, status } = round === 1 ? known : await taskOf(operator, pod);
    const value = { ...status?.report, ...change };
    for (const list of ['activity', 'errors'] as const) {
      const added = change[list];
      if (added) value[list] = [...(status?.report?.[list] ?? []), ...added].slice(-taskLimits.reportEntries);
    }
    // A merge patch would mix the old result into the new one, and drop its nulls.
    await operator.request({
      method: 'PATCH',
      path: `${pathOf(tasks, metadata)}/status`,
      query: { fieldManager: 'plenum-addon' },
      headers: { 'content-type': 'application/json-patch+json' },
      body: [
        { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
        { op: 'add', path: '/status/report', value },
      ],
    });
    return value;
  });
}

/** Returns all the subject's tags. */
export async function tag(
  { operator, clock, task }: Attempt,
  { add = [], remove = [] }: TagChange,
): Promise<string[]> {
  const { subject: name } = task.spec;
  if (!name) throw new ApiError(409, 'NoSubject', 'This task has no subject to tag. Give it a spec.subject.');
  return retryOnConflict(clock, async () => {
    const { metadata, status } = await fetchObject(operator, subjects, {
      namespace: task.metadata.namespace,
      name,
    });
    const tags = [...new Set([...(status?.tags ?? []).filter((each) => !remove.includes(each)), ...add])];
    if (tags.length > taskLimits.tags) {
      const message = `The subject would have ${tags.length} found tags, and the limit is ${taskLimits.tags}. Remove some.`;
      throw new ApiError(422, 'Invalid', message);
    }
    const patch = { metadata: { resourceVersion: metadata.resourceVersion }, status: { tags } };
    return tagsOf(await operator.patch(subjects, metadata, patch, 'status'));
  });
}
