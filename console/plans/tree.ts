import type { PlanSpec, PlanTask } from '../../src/api/plans/plan.ts';

export interface Branch {
  name: string;
  does: string;
  branches: Branch[];
}

function describe({ resources = [], pipe, outputVars, delete: deletes, multi }: PlanTask): string {
  const named = resources.join(', ');
  if (multi) return multi.strategy === 'parallel' ? 'All at once' : 'One after another';
  if (pipe) return `Runs ${named} and keeps ${pipe.file} in a ${pipe.kind}`;
  if (outputVars) return `Runs ${named} and keeps the variables in ${outputVars.envFile}`;
  return `${deletes ? 'Deletes' : 'Applies'} ${named}`;
}

/** A task that several others name runs once, so it is expanded once. That also breaks cycles. */
export function treeOf({ tasks, run }: PlanSpec): Branch {
  const unseen = new Map(Object.entries(tasks));
  const grow = (name: string): Branch => {
    const task = unseen.get(name);
    unseen.delete(name);
    if (!task) return { name, does: 'The same task as above', branches: [] };
    return { name, does: describe(task), branches: task.multi?.tasks.map(grow) ?? [] };
  };
  return grow(run);
}
