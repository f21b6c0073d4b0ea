import type { PlanTask } from '../../api/plans/plan.ts';
import { own } from '../../kube/json.ts';
import { failed, hasEnded, running, succeeded } from '../step-result.ts';
import type { PlanTaskKind } from '../task-kind.ts';

type Multi = NonNullable<PlanTask['multi']>;

const stagesOf = ({ strategy, tasks }: Multi): string[][] =>
  strategy === 'parallel' ? [tasks] : tasks.map((name) => [name]);

/** Runs other tasks, one after another or all at once. */
export const multi: PlanTaskKind<Multi> = {
  blockOf: (task) => task.multi,

  outline: ({ name, block, spec }) => ({
    stages: stagesOf(block),
    problems: block.tasks.flatMap((child, index) =>
      own(spec.tasks, child)
        ? []
        : {
            path: ['tasks', name, 'multi', 'tasks', index],
            message: `there is no task "${child}" in spec.tasks`,
          },
    ),
  }),

  async advance({ block, hasSucceeded, advance }) {
    // A stage starts only once the status holds the one before, so a restart never goes back.
    const [stage = [], next] = stagesOf(block).filter((names) => !names.every(hasSucceeded));
    const children = await Promise.all(stage.map(async (name) => ({ name, ...(await advance(name)) })));
    const waitFor = (names: string[]) => running('TasksRunning', `It waits for ${names.join(', ')}.`);

    const unfinished = children.filter(({ state }) => state === 'Running');
    if (unfinished.length > 0) return waitFor(unfinished.map(({ name }) => name));
    const failures = children.filter(({ state }) => state === 'Failed');
    if (failures.length > 0) {
      const names = failures.map(({ name }) => name).join(', ');
      return failed(failures.some(hasEnded) ? 'TasksFailed' : 'Forbidden', `${names} failed.`);
    }
    return next ? waitFor(next) : succeeded('TasksSucceeded', 'All its tasks succeeded.');
  },
};
