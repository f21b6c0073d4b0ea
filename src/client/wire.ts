// What travels over the REST API. The server validates with these schemas; the client takes their types alone.
import { z } from 'zod';
import { dnsLabel, freeForm, objectName, stringMap, time } from '../api/fields.ts';
import { apiVersion, type Kind } from '../api/kind.ts';
import { addons, extensions, subjects, taskKinds } from '../api/tasks/definitions.ts';
import { tags, taskStates } from '../api/tasks/fields.ts';
import { taskGroups } from '../api/tasks/group.ts';
import { taskLimits } from '../api/tasks/limits.ts';
import { taskReport, tasks } from '../api/tasks/task.ts';

const metadata = z
  .looseObject({
    name: z.string(),
    namespace: z.string().optional(),
    uid: z.string().optional(),
    resourceVersion: z.string().optional(),
    creationTimestamp: time.optional(),
    labels: stringMap.optional(),
    annotations: stringMap.optional(),
  })
  .meta({ id: 'Metadata' });

const stored = ({ kind, description, spec, status }: Kind) =>
  z
    .object({
      apiVersion: z.literal(apiVersion),
      kind: z.literal(kind),
      metadata,
      spec,
      status: status.optional(),
    })
    .meta({ id: kind, description });

export const task = stored(tasks);
export const taskGroup = stored(taskGroups);
export const taskKind = stored(taskKinds);
export const subject = stored(subjects);
export const addon = stored(addons)
  .extend({ extensions: z.array(stored(extensions)).describe('The Extensions that serve it.') })
  .meta({ id: 'AddonWithExtensions' });

const draftMetadata = z.strictObject({
  name: objectName.optional(),
  generateName: z.string().max(58).optional().describe('A prefix for a random name, if there is no name.'),
  namespace: dnsLabel.optional().describe('If given, the one in the path.'),
  labels: stringMap.optional(),
  annotations: stringMap.optional(),
});

const draft = <Spec extends z.ZodType>({ kind, spec }: Kind<Spec>) =>
  z
    .strictObject({
      apiVersion: z.literal(apiVersion).optional(),
      kind: z.literal(kind).optional(),
      metadata: draftMetadata.optional(),
      spec,
    })
    .meta({ id: `New${kind}`, description: 'A manifest, of which only the spec is required.' });

export const newTask = draft(tasks);
export const newTaskGroup = draft(taskGroups);

const mapChanges = z.record(z.string(), z.string().nullable());

export const update = z
  .strictObject({
    metadata: z
      .strictObject({
        labels: mapChanges.optional(),
        annotations: mapChanges.optional(),
        resourceVersion: z.string().optional().describe('Refuse with 409 if the object has changed since.'),
      })
      .optional(),
    spec: freeForm.optional().describe('The fields of the spec to change.'),
  })
  .meta({ id: 'Update', description: 'A JSON merge patch: what it leaves out stays, and null removes.' });

const state = z.enum(taskStates);

export const listQuery = z.strictObject({
  labelSelector: z.string().max(4096).optional().describe('As for `kubectl -l`.'),
  limit: z.coerce.number<number>().int().min(1).max(500).default(100).describe('The most items in a page.'),
  cursor: z.string().max(4096).optional().describe('The `next` of the page before.'),
});

export const groupQuery = listQuery.extend({
  state: z
    .union([state, z.array(state)], { error: `must be one of ${taskStates.join(', ')}` })
    .optional()
    .describe('Repeat it for several.'),
});

export const taskQuery = groupQuery.extend({
  kind: objectName.optional(),
  addon: objectName.optional().describe('Named or selected.'),
  subject: objectName.optional(),
  group: objectName.optional(),
});

export const logQuery = z.strictObject({
  container: dnsLabel.optional().describe('A sidecar, instead of `main`.'),
  attempt: z.coerce.number<number>().int().min(1).optional().describe('An earlier attempt than the latest.'),
  follow: z.enum(['true', 'false']).optional().describe('Go on until the container ends.'),
});

export const queueCounts = z
  .object({
    total: z.int(),
    states: z.record(state, z.int()).describe('How many tasks are in each state.'),
  })
  .meta({ id: 'QueueCounts' });

export const assignment = z
  .object({
    name: z.string().describe('The Task’s.'),
    namespace: z.string(),
    kind: z.string().optional(),
    attempt: z.int().describe('From 1.'),
    data: freeForm.describe('The task’s, merged over its kind’s.'),
    subject: z.object({ name: z.string(), tags: z.array(z.string()), data: freeForm }).optional(),
    addon: z.object({
      name: z.string().optional().describe('Absent if the task runs a container of its own.'),
      metadata: freeForm,
      extensions: z.array(
        z.object({ name: z.string(), metadata: freeForm.describe('With `$(VAR)` filled.') }),
      ),
    }),
  })
  .meta({ id: 'Assignment', description: 'All that an addon is told about its task.' });

const kept = `The latest ${taskLimits.reportEntries} are kept.`;

export const reportChange = taskReport
  .extend({
    activity: taskReport.shape.activity.describe(`Lines to add to the activity. ${kept}`),
    errors: taskReport.shape.errors.describe(`Lines to add to the errors. ${kept}`),
    result: freeForm.optional().describe('Replaces the result.'),
  })
  .meta({ id: 'ReportChange', description: 'What it leaves out stays as it is.' });

export const tagChange = z
  .strictObject({
    add: tags.optional().describe('Each is `Category=Name`, or a bare `Category`.'),
    remove: tags.optional().describe('Removed first. Tags in the Subject’s spec stay.'),
  })
  .meta({ id: 'TagChange' });

export type NewTask = z.input<typeof newTask>;
export type NewTaskGroup = z.input<typeof newTaskGroup>;
export type ListQuery = z.input<typeof listQuery>;
export type GroupQuery = z.input<typeof groupQuery>;
export type TaskQuery = z.input<typeof taskQuery>;
export type QueueCounts = z.output<typeof queueCounts>;
export type Assignment = z.output<typeof assignment>;
export type ReportChange = z.input<typeof reportChange>;
export type TagChange = z.input<typeof tagChange>;

export interface Page<T> {
  /** By name. */
  items: T[];
  /** The cursor of the next page, if there may be one. */
  next?: string;
}

type MergePatch<T> = T extends unknown[]
  ? T
  : T extends object
    ? { [Field in keyof T]?: MergePatch<T[Field]> | null }
    : T;

export interface Update<Spec> {
  metadata?: z.input<typeof update>['metadata'];
  spec?: MergePatch<Spec>;
}
