import type { PlanSpec } from '../../api/plans/plan.ts';
import type { PlanTaskKind, TaskDefinition, TaskOutline } from '../task-kind.ts';
import { apply } from './apply.ts';
import { deletion } from './delete.ts';
import { multi } from './multi.ts';
import { outputVars } from './output-vars.ts';
import { pipe } from './pipe.ts';

/** Each has a block in src/api/plans/blocks.ts. A task with none of them is an `apply`. */
const kinds: PlanTaskKind[] = [pipe, outputVars, deletion, multi];

export interface KnownTask {
  kind: PlanTaskKind;
  definition: TaskDefinition;
  outline: TaskOutline;
}

export type KnownTasks = ReadonlyMap<string, KnownTask>;

export function tasksOf(spec: PlanSpec, namespace: string | undefined): KnownTasks {
  return new Map(
    Object.entries(spec.tasks).map(([name, task]) => {
      const kind: PlanTaskKind = kinds.find((candidate) => candidate.blockOf(task)) ?? apply;
      const definition = { name, block: kind.blockOf(task), task, spec, namespace };
      return [name, { kind, definition, outline: kind.outline(definition) }];
    }),
  );
}

/** A task and all that it leads to. */
export function reachedFrom(root: string, tasks: KnownTasks): Set<string> {
  const reached = new Set([root]);
  for (const name of reached)
    for (const next of tasks.get(name)?.outline.stages?.flat() ?? []) reached.add(next);
  return reached;
}
