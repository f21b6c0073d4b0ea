import type { PlanSpec } from '../api/plans/plan.ts';
import { own } from '../kube/json.ts';
import type { KnownTasks } from './kinds/index.ts';
import { paramOf, placeholdersIn, placeholderText, type Path, type Placeholder } from './placeholders.ts';
import { PlanError } from './step-result.ts';
import type { SpecProblem, TaskOutline } from './task-kind.ts';

/** A placeholder, where it stands, and the task that fills it in. */
type Use = Placeholder & { path: Path; task: string };

/** What a task and those under it give to placeholders, and need from earlier tasks. */
interface Flow {
  produces: Set<TaskOutline['produces']>;
  needs: Set<Use>;
}

const escapeHint = 'If it is meant for Jinja, put a backslash before it';

export function provides(produces: TaskOutline['produces'], { scope, key }: Placeholder): boolean {
  return produces?.scope === scope && (produces.key ?? key) === key;
}

/** The mistakes in a spec that need no cluster to be found. A plan that has any runs no step. */
export function checkPlan(spec: PlanSpec, tasks: KnownTasks): SpecProblem[] {
  const problems: SpecProblem[] = [];
  if (!tasks.has(spec.run))
    problems.push({ path: ['run'], message: `there is no task "${spec.run}" in spec.tasks` });

  const made = [...tasks.values()].flatMap(({ outline }) => outline.produces ?? []);
  const needs = new Map<string, Use[]>();
  for (const [name, { definition, outline }] of tasks) {
    for (const [index, resource] of (definition.task.resources ?? []).entries()) {
      if (own(spec.resources, resource)) continue;
      problems.push({
        path: ['tasks', name, 'resources', index],
        message: `there is no resource "${resource}" in spec.resources`,
      });
    }
    problems.push(...(outline.problems ?? []));

    // One use of each maker's output is enough to judge the order by.
    const firstUses = new Map<TaskOutline['produces'], Use>();
    const { uses, problem } = usesOf(name, outline);
    if (problem) problems.push(problem);
    for (const use of uses) {
      const source = made.find((produces) => provides(produces, use));
      if (source) firstUses.set(source, firstUses.get(source) ?? use);
      else if (use.scope !== 'params' || paramOf(spec.params, use.key) === undefined) {
        const lack = use.scope === 'params' ? 'is not in spec.params' : 'is made by no task';
        problems.push({ path: use.path, message: `${placeholderText(use)} ${lack}. ${escapeHint}` });
      }
    }
    needs.set(name, [...firstUses.values()]);
  }

  const { flows, cycles } = flowsOf(tasks, needs);
  problems.push(...cycles);
  for (const use of flows.get(spec.run)?.needs ?? []) {
    const producers = [...tasks]
      .filter(([, { outline }]) => provides(outline.produces, use))
      .map(([name]) => `"${name}"`);
    const message = `the task "${use.task}" uses ${placeholderText(use)} before anything makes it; run ${producers.join(' or ')} before it, in a serial multi`;
    problems.push({ path: use.path, message });
  }
  // Several tasks may share a resource, and with it its mistakes.
  return [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
}

function usesOf(task: string, { templates = [] }: TaskOutline): { uses: Use[]; problem?: SpecProblem } {
  try {
    const uses = placeholdersIn(templates.map(({ value }) => value)).map(
      ({ path: [index, ...within], ...use }) => ({
        ...use,
        task,
        path: [...(templates[Number(index)]?.path ?? []), ...within],
      }),
    );
    return { uses };
  } catch (error) {
    if (!(error instanceof PlanError)) throw error;
    return { uses: [], problem: { path: ['tasks', task], message: error.message } };
  }
}

/** Each task's flow, and the cycles among the tasks. */
function flowsOf(
  tasks: KnownTasks,
  needs: ReadonlyMap<string, Use[]>,
): { flows: Map<string, Flow>; cycles: SpecProblem[] } {
  const flows = new Map<string, Flow>();
  const cycles: SpecProblem[] = [];

  function flowOf(name: string, above: string[] = []): Flow {
    if (above.includes(name)) {
      const cycle = [...above.slice(above.indexOf(name)), name].join(' -> ');
      cycles.push({ path: ['tasks', name], message: `the tasks run each other in a cycle: ${cycle}` });
      return { produces: new Set(), needs: new Set() };
    }
    const before = flows.get(name);
    if (before) return before;

    const { produces, stages = [] } = tasks.get(name)?.outline ?? {};
    const flow: Flow = { produces: new Set(), needs: new Set(needs.get(name)) };
    for (const stage of stages) {
      const children = stage.map((child) => flowOf(child, [...above, name]));
      const made = [...flow.produces];
      for (const child of children) {
        for (const use of child.needs) if (!made.some((each) => provides(each, use))) flow.needs.add(use);
        for (const each of child.produces) flow.produces.add(each);
      }
    }
    flow.produces.add(produces);
    flows.set(name, flow);
    return flow;
  }

  for (const name of tasks.keys()) flowOf(name);
  return { flows, cycles };
}
