import type { WorkerGroups } from '../../api/airflow/executor.ts';
import type { UnservedQueue, UnservedQueues } from '../../programs/dag-server/protocol.ts';

const maxNameLength = 128;

/** A line for each queue, with its tasks and the remedy. */
export function unservedMessage({ queues, queueCount }: UnservedQueues, groups: WorkerGroups): string {
  const lines = queues.map((queue) => `${whoWaits(queue)}, ${causeAndRemedy(queue.name, groups)}`);
  const more = queueCount - queues.length;
  if (more > 0) lines.push(`Tasks wait on ${more} more such ${more === 1 ? 'queue' : 'queues'}.`);
  return lines.join('\n');
}

function whoWaits({ name, tasks, taskCount }: UnservedQueue): string {
  const more = taskCount > tasks.length ? ` and ${taskCount - tasks.length} more` : '';
  const list = tasks.map(quoted).join(', ') + more;
  return `${taskCount === 1 ? `The task ${list} waits` : `The tasks ${list} wait`} on the queue ${quoted(name)}`;
}

function causeAndRemedy(queue: string, groups: WorkerGroups): string {
  const [stopped] = Object.entries(groups).find(([, { queues }]) => queues.includes(queue)) ?? [];
  return stopped
    ? `whose worker group ${stopped} has no workers. Raise spec.executor.celery.workerGroups.${stopped}.replicas.`
    : "which no worker group serves. Add it to a group's queues in spec.executor.celery.workerGroups, or change the queue in the DAG.";
}

/** A DAG's author chose the name, so it may be long, or hold quotes, line breaks and terminal codes. */
function quoted(name: string): string {
  const characters = Array.from(name.replaceAll(/[\p{C}\p{Zl}\p{Zp}]/gu, '?'));
  const kept = characters.slice(0, maxNameLength).join('');
  return JSON.stringify(characters.length > maxNameLength ? `${kept}...` : kept);
}
