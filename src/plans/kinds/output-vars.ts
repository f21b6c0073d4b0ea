import type { PlanTask } from '../../api/plans/plan.ts';
import { secretValue } from '../../kube/objects.ts';
import { containerOutline } from '../outputs/container.ts';
import { produce, readOutput, revisionOf } from '../outputs/produce.ts';
import type { PlanTaskKind } from '../task-kind.ts';

type OutputVars = NonNullable<PlanTask['outputVars']>;

/** Runs a container, and keeps the KEY=value lines that it writes in a Secret, for `{{ vars.KEY }}`. */
export const outputVars: PlanTaskKind<OutputVars> = {
  blockOf: (task) => task.outputVars,

  outline: (task) => ({ ...containerOutline(task, 'outputVars'), produces: { scope: 'vars' } }),

  advance: (step) =>
    produce(step, {
      slot: ['vars', step.name],
      kind: 'Secret',
      path: step.block.envFile,
      format: 'variables',
    }),

  async provide(step) {
    const secret = await readOutput(step, 'Secret');
    const { name } = secret.metadata;
    return new Map(
      Object.keys(secret.data ?? {}).map((key) => [
        key,
        { value: secretValue(secret, key), revision: revisionOf(secret), secretKeyRef: { name, key } },
      ]),
    );
  },
};
