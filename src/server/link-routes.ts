// Attachments for users whose credential can't be sent to us. Knowing the key in a Task's status proves read access.
import { z } from 'zod';
import { tasks, type Task } from '../api/tasks/task.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Ref } from '../kube/objects.ts';
import { opensAttachments } from '../tasks/attachments.ts';
import { attachmentList, fileName, sendFile } from './attachment-routes.ts';
import { notFound } from './errors.ts';
import { answers, byName, bytes, router } from './routing.ts';
import type { TaskFiles } from './task-files.ts';

export interface LinkEnv {
  Variables: { operator: KubeClient; files: TaskFiles };
}

export const linkRoutes = router<LinkEnv>();

const path = '/links/{namespace}/{name}/{key}';
const params = byName.extend({ key: z.string().max(128).describe('The Task’s `status.attachmentKey`.') });
const open = { tags: ['Attachment'], method: 'get' as const, security: [] };

async function unlock(operator: KubeClient, { key, ...ref }: Ref & { key: string }): Promise<Task> {
  const task = await operator.get(tasks, ref);
  if (task && opensAttachments(task, key)) return task;
  // The same answer for a wrong key and a missing task, so that nobody can probe which tasks exist.
  throw notFound('This link opens nothing: the task is gone, or the key is not its status.attachmentKey.');
}

linkRoutes.openapi(
  {
    ...open,
    operationId: 'listLinkedAttachments',
    summary: 'List a task’s files, with its key instead of a token.',
    path,
    request: { params },
    responses: answers('Its files, by name.', attachmentList),
  },
  async (c) => c.json({ items: await c.var.files.list(await unlock(c.var.operator, c.req.valid('param'))) }),
);

linkRoutes.openapi(
  {
    ...open,
    operationId: 'getLinkedAttachment',
    summary: 'Download one file, with the task’s key instead of a token.',
    path: `${path}/{file}`,
    request: { params: params.extend({ file: fileName }) },
    responses: answers('Its bytes.', bytes, { type: '*/*' }),
  },
  async (c) => {
    const { file, ...link } = c.req.valid('param');
    return sendFile(c.req.raw, c.var.files, await unlock(c.var.operator, link), file);
  },
);
