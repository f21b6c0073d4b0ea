import { z } from 'zod';
import { taskLimits } from '../api/tasks/limits.ts';
import { tasks, type Task } from '../api/tasks/task.ts';
import type { ApiError } from '../client/error.ts';
import { notFound } from './errors.ts';
import { fetchObject } from './fetch-object.ts';
import { answers, byName, bytes, router } from './routing.ts';
import { download, plainText, streamed } from './streams.ts';
import { tarball } from './tarball.ts';
import type { TaskFiles } from './task-files.ts';

export const fileName = z
  .string()
  .max(256)
  .regex(/^\w[-.\w]*$/, 'must be a file name such as main.log');

export const attachmentList = z.object({ items: tasks.status.shape.attached.unwrap() });

function noSuchFile({ metadata }: Task, name: string): ApiError {
  return notFound(
    `The task ${metadata.name} has no attachment "${name}". Logs are attached when an attempt ends.`,
  );
}

export async function sendFile(
  request: Request,
  files: TaskFiles,
  task: Task,
  name: string,
): Promise<Response> {
  const file = await files.open(task, name);
  if (!file) throw noSuchFile(task, name);
  const type = /\.(log|txt|yaml|json)$/.test(name)
    ? { 'content-type': plainText }
    : { 'content-type': 'application/octet-stream', ...download(name) };
  return streamed(request, file.stream, { ...type, 'content-length': String(file.size) });
}

export const attachmentRoutes = router();

const path = '/namespaces/{namespace}/tasks/{name}/attachments';
const tags = ['Attachment'];

attachmentRoutes.openapi(
  {
    operationId: 'listAttachments',
    tags,
    summary: 'List a task’s files.',
    method: 'get',
    path,
    request: { params: byName },
    responses: answers('Its files, by name.', attachmentList),
  },
  async (c) => {
    const task = await fetchObject(c.var.caller, tasks, c.req.valid('param'));
    return c.json({ items: await c.var.files.list(task) });
  },
);

attachmentRoutes.openapi(
  {
    operationId: 'getAttachment',
    tags,
    summary: 'Download one file.',
    method: 'get',
    path: `${path}/{file}`,
    request: { params: byName.extend({ file: fileName }) },
    responses: answers('Its bytes.', bytes, { type: '*/*' }),
  },
  async (c) => {
    const { file, ...ref } = c.req.valid('param');
    return sendFile(c.req.raw, c.var.files, await fetchObject(c.var.caller, tasks, ref), file);
  },
);

attachmentRoutes.openapi(
  {
    operationId: 'getTarball',
    tags,
    summary: 'Download several files. If one is missing, the answer is 404.',
    method: 'get',
    path: `${path}.tar.gz`,
    request: {
      params: byName,
      query: z.strictObject({
        file: z
          .union([fileName, z.array(fileName).max(taskLimits.attached)])
          .optional()
          .describe('Repeat it for several. All of them if absent.'),
      }),
    },
    responses: answers('The files, in a folder named after the task.', bytes, { type: 'application/gzip' }),
  },
  async (c) => {
    const { caller, files } = c.var;
    const task = await fetchObject(caller, tasks, c.req.valid('param'));
    const stored = (await files.list(task)).map(({ name }) => name);
    // Include the files that the status lists, so that one that the store has lost fails the download.
    const listed = (task.status?.attached ?? []).map(({ name }) => name);
    const wanted = new Set([c.req.valid('query').file ?? [...stored, ...listed]].flat());
    for (const name of wanted) if (!stored.includes(name)) throw noSuchFile(task, name);

    const entries = [...wanted].map((name) => ({
      name: `${task.metadata.name}/${name}`,
      async open() {
        const file = await files.open(task, name);
        if (!file) throw noSuchFile(task, name);
        return file;
      },
    }));
    const mtime = new Date(task.status?.finishedAt ?? task.metadata.creationTimestamp ?? 0);
    const headers = { 'content-type': 'application/gzip', ...download(`${task.metadata.name}.tar.gz`) };
    return streamed(c.req.raw, tarball(entries, mtime), headers);
  },
);
