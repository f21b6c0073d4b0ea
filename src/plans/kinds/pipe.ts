import type { PlanTask } from '../../api/plans/plan.ts';
import { containerOutline } from '../outputs/container.ts';
import { produce, readOutput, revisionOf } from '../outputs/produce.ts';
import type { PlanTaskKind } from '../task-kind.ts';

type Pipe = NonNullable<PlanTask['pipe']>;

/** Runs a container, and keeps a file or folder that it writes in a Secret or ConfigMap. */
export const pipe: PlanTaskKind<Pipe> = {
  blockOf: (task) => task.pipe,

  outline(task) {
    const { name, block, spec } = task;
    const { templates, problems } = containerOutline(task, 'pipe');
    const addProblem = (field: string, message: string) =>
      problems.push({ path: ['tasks', name, 'pipe', field], message });

    const [first] = Object.entries(spec.tasks).find(([, other]) => other.pipe?.key === block.key) ?? [];
    if (first !== name)
      addProblem('key', `the task "${first}" has the key "${block.key}" too; give each pipe its own`);
    if (block.secretType && block.kind !== 'Secret') addProblem('secretType', 'is only for kind: Secret');
    return { templates, problems, produces: { scope: 'pipes', key: block.key } };
  },

  advance(step) {
    const { key, kind, secretType, file } = step.block;
    return produce(step, { slot: ['pipes', key], kind, secretType, path: file, format: 'files' });
  },

  async provide(step) {
    const output = await readOutput(step, step.block.kind);
    return new Map([[step.block.key, { value: output.metadata.name, revision: revisionOf(output) }]]);
  },
};
