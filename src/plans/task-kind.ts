import type { Plan, PlanSpec, PlanTask, TaskRecord } from '../api/plans/plan.ts';
import type { PlatformSettings } from '../api/platform.ts';
import type { KubeClient } from '../kube/client.ts';
import { own } from '../kube/json.ts';
import type { QueueCaches } from '../tasks/caches.ts';
import type { Path, Placeholder } from './placeholders.ts';
import type { StepResult } from './step-result.ts';

/** A kind of plan task. The engine, the checker and the status know tasks through this alone. */
export interface PlanTaskKind<Block = unknown> {
  /** The block that makes a task one of this kind. */
  blockOf(task: PlanTask): Block | undefined;
  /** What can be known with no cluster. */
  outline(task: TaskDefinition<Block>): TaskOutline;
  /** Does what can be done now, and never waits. It is called until the task ends, perhaps twice for one step. */
  advance(step: StepContext<Block>): Promise<StepResult>;
  /** Reads the values, by key, that a task which has succeeded gives to placeholders. */
  provide?(step: StepContext<Block>): Promise<Map<string, Binding>>;
}

export interface TaskDefinition<Block = unknown> {
  name: string;
  block: Block;
  task: PlanTask;
  spec: PlanSpec;
  /** Unknown for a manifest that names none. */
  namespace: string | undefined;
}

export interface TaskOutline {
  problems?: SpecProblem[];
  /** The parts of the spec whose placeholders it fills. */
  templates?: Template[];
  /** The placeholders that it gives a value: one of a scope, or any if there is no key. */
  produces?: Omit<Placeholder, 'key'> & { key?: string };
  /** The tasks that it runs. Those of a stage run together, after the stage before. */
  stages?: string[][];
}

/** Paths start at the spec. */
export interface SpecProblem {
  path: Path;
  message: string;
}

export interface Template {
  path: Path;
  value: unknown;
}

export interface Binding {
  value: unknown;
  /** Changes whenever an output is made anew, and gives nothing of it away. */
  revision?: string | undefined;
  /** Where the value is kept, if it is secret. */
  secretKeyRef?: { name: string; key: string };
}

/** What a step may read without the plan's account. */
export interface PlanContext extends Pick<QueueCaches, 'tasks' | 'namespaces'> {
  settings: PlatformSettings;
}

export interface StepContext<Block = unknown> extends TaskDefinition<Block> {
  plan: Plan;
  /** The only way to the Kubernetes API: it has the rights of the plan's service account. */
  account: KubeClient;
  context: PlanContext;
  now: number;
  /** What the status says of this task. */
  record: TaskRecord;
  /** For the placeholders of its templates. */
  bindingOf: (placeholder: Placeholder) => Binding;
  /** Whether the status says so of another task. */
  hasSucceeded: (name: string) => boolean;
  /** Advances a task of its stages. */
  advance: (name: string) => Promise<StepResult>;
}

export type NamedResource = Template & { name: string; value: Record<string, unknown> };

/** The resources that a task names, but for those that don't exist. */
export function resourcesOf({ task, spec }: TaskDefinition): NamedResource[] {
  return (task.resources ?? []).flatMap((name) => {
    const value = own(spec.resources, name);
    return value ? [{ name, path: ['resources', name], value }] : [];
  });
}
