// For a task's own pod. These routes act with the operator's rights, on that task and its subject alone.
import { z } from 'zod';
import { subjects, taskKinds } from '../api/tasks/definitions.ts';
import { taskReport, tasks } from '../api/tasks/task.ts';
import { assignment, reportChange, tagChange, type Assignment } from '../client/wire.ts';
import { dataOf, resolvedAddonOf, tagsOf } from '../tasks/addon-contract.ts';
import type { Attachments } from '../tasks/attachments.ts';
import { upload } from './addon-upload.ts';
import { report, tag, type Attempt } from './addon-writes.ts';
import { documentOf, readDocument } from './body.ts';
import { answers, bytes, router } from './routing.ts';
import { requireStore } from './task-files.ts';

export interface AddonEnv {
  Variables: { attempt: Attempt; attachments: Attachments | undefined };
}

export const addonRoutes = router<AddonEnv>();

const forAddons = { tags: ['Running addon'], security: [{ taskToken: [] }] };

async function assignmentOf({ operator, pod, task }: Attempt): Promise<Assignment> {
  const { name, namespace = '' } = task.metadata;
  const { kind: kindName, subject: subjectName } = task.spec;
  const [kind, subject] = await Promise.all([
    kindName ? operator.get(taskKinds, { namespace, name: kindName }) : undefined,
    subjectName ? operator.get(subjects, { namespace, name: subjectName }) : undefined,
  ]);
  return {
    name,
    namespace,
    kind: kindName,
    attempt: task.status?.attempts ?? 1,
    data: dataOf(task, kind),
    subject: subject && { name: subject.metadata.name, tags: tagsOf(subject), data: subject.spec.data ?? {} },
    addon: resolvedAddonOf(pod),
  };
}

addonRoutes.openapi(
  {
    ...forAddons,
    operationId: 'getAssignment',
    summary: 'Learn what to do.',
    method: 'get',
    path: '/addon/task',
    responses: answers('The task, its subject and its addon.', assignment),
  },
  async (c) => c.json(await assignmentOf(c.var.attempt)),
);

addonRoutes.openapi(
  {
    ...forAddons,
    operationId: 'report',
    summary: 'Report progress, activity, errors or the result.',
    method: 'post',
    path: '/addon/report',
    middleware: readDocument,
    request: { body: documentOf(reportChange) },
    responses: answers('The whole report.', taskReport),
  },
  async (c) => c.json(await report(c.var.attempt, c.req.valid('json'))),
);

addonRoutes.openapi(
  {
    ...forAddons,
    operationId: 'tag',
    summary: 'Tag the subject.',
    method: 'post',
    path: '/addon/tags',
    middleware: readDocument,
    request: { body: documentOf(tagChange) },
    responses: answers('All the subject’s tags.', z.object({ tags: z.array(z.string()) })),
  },
  async (c) => c.json({ tags: await tag(c.var.attempt, c.req.valid('json')) }),
);

addonRoutes.openapi(
  {
    ...forAddons,
    operationId: 'attach',
    summary: 'Keep a file with the task, replacing any of that name.',
    method: 'put',
    path: '/addon/files/{name}',
    request: {
      params: z.object({ name: z.string() }),
      body: { required: true, content: { 'application/octet-stream': { schema: bytes } } },
    },
    responses: answers('It is stored.', tasks.status.shape.attached.unwrap().element),
  },
  async (c) => {
    const store = requireStore(c.var.attachments);
    return c.json(await upload(store, c.var.attempt.task, c.req.valid('param').name, c.req.raw));
  },
);
