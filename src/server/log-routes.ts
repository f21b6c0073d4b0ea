import type { Readable } from 'node:stream';
import { z } from 'zod';
import { tasks, type Task } from '../api/tasks/task.ts';
import { ApiError } from '../client/error.ts';
import { logQuery } from '../client/wire.ts';
import type { KubeClient } from '../kube/client.ts';
import { hasStatus, tolerate } from '../kube/errors.ts';
import { pathOf, pods } from '../kube/resources.ts';
import { mainContainer, podName } from '../tasks/addon-contract.ts';
import { notFound } from './errors.ts';
import { fetchObject } from './fetch-object.ts';
import { answers, byName, router } from './routing.ts';
import { plainText, streamed } from './streams.ts';
import type { TaskFiles } from './task-files.ts';

interface LogRequest {
  task: Task;
  attempt: number;
  container: string;
  follow: boolean;
}

export const logRoutes = router();

logRoutes.openapi(
  {
    operationId: 'getLogs',
    tags: [tasks.kind],
    summary: 'Read a container’s output: from the pod while it runs, and from the store after.',
    method: 'get',
    path: '/namespaces/{namespace}/tasks/{name}/logs',
    request: { params: byName, query: logQuery },
    responses: answers('The output.', z.string(), { type: 'text/plain' }),
  },
  async (c) => {
    const { caller, files } = c.var;
    const task = await fetchObject(caller, tasks, c.req.valid('param'));
    const { name } = task.metadata;
    const { state = 'Created', attempts = 0 } = task.status ?? {};
    const { container = mainContainer, attempt = attempts, follow } = c.req.valid('query');
    if (attempts === 0) throw notFound(`The task ${name} has had no pod, so it has no log. It is ${state}.`);
    if (attempt > attempts) throw notFound(`The latest attempt of the task ${name} is number ${attempts}.`);

    const request = { task, attempt, container, follow: follow === 'true' };
    const over = attempt < attempts || (state !== 'Pending' && state !== 'Running');
    const log = over
      ? await finishedLog(caller, files, request)
      : ((await live(caller, request).catch(explainWait)) ?? (await stored(files, request)));
    if (!log) throw noLog(request);
    return streamed(c.req.raw, log, { 'content-type': plainText });
  },
);

/** Tries the store first, because that needs no permission on pods. The pod is kept until its log is stored. */
async function finishedLog(caller: KubeClient, files: TaskFiles, request: LogRequest) {
  const fromPod = () => live(caller, request).catch(tolerate(400, 403));
  try {
    return (await stored(files, request)) ?? (await fromPod()) ?? (await stored(files, request));
  } catch (error) {
    const log = await fromPod();
    if (!log) throw error;
    return log;
  }
}

function live(
  caller: KubeClient,
  { task, attempt, container, follow }: LogRequest,
): Promise<Readable | undefined> {
  const pod = { namespace: task.metadata.namespace, name: podName(task, attempt) };
  return caller
    .stream({ path: `${pathOf(pods, pod)}/log`, query: { container, follow }, idleMs: 0 })
    .catch(tolerate(404));
}

async function stored(
  files: TaskFiles,
  { task, attempt, container }: LogRequest,
): Promise<Readable | undefined> {
  // The last stored attempt's files have no number in their names, and that attempt may not be the task's latest.
  const names = (await files.list(task)).map(({ name }) => name);
  const numbered = names.some((name) => name.startsWith(`attempt-${attempt}.`));
  const complete = attempt === 1 || names.some((name) => name.startsWith(`attempt-${attempt - 1}.`));
  if (!numbered && !complete) return undefined;
  return (await files.open(task, `${numbered ? `attempt-${attempt}.` : ''}${container}.log`))?.stream;
}

function noLog({ task, attempt, container }: LogRequest): ApiError {
  const kept = (task.status?.attached ?? []).map(({ name }) => name).filter((name) => name.endsWith('.log'));
  const hint = kept.length > 0 ? `The task has ${kept.join(', ')}.` : 'The container may never have started.';
  return notFound(
    `Attempt ${attempt} of the task ${task.metadata.name} left no log of "${container}". ${hint}`,
  );
}

function explainWait(error: unknown): never {
  if (hasStatus(error, 400) && /waiting to start|does not have a host/.test(error.message)) {
    throw new ApiError(409, 'NotStarted', `${error.message}. Ask again once the task is Running.`);
  }
  throw error;
}
