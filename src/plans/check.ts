import type { PlanSpec } from '../api/plans/plan.ts';
import { own } from '../kube/json.ts';
import type { KnownTasks } from './kinds/index.ts';
import { PlanFault } from './outcome.ts';
import { paramOf, placeholdersIn, written, type Path, type Placeholder } from './placeholders.ts';
import type { Outline, Problem } from './task-kind.ts';

/** A placeholder, where it stands, and the task that fills it in. */
type Use = Placeholder & { path: Path; task: string };

/** What a task and those under it give to placeholders, and need from earlier tasks. */
interface Flow {
  makes: Set<Outline['makes']>;
  needs: Set<Use>;
}

const escapeHint = 'If it is meant for Jinja, put a backslash before it';

export function provides(makes: Outline['makes'], { scope, key }: Placeholder): boolean {
  return makes?.scope === scope && (makes.key ?? key) === key;
}

/** The mistakes in a spec that need no cluster to be found. A plan that has any runs no step. */
export function checkPlan(spec: PlanSpec, tasks: KnownTasks): Problem[] {
  const problems: Problem[] = [];
  if (!tasks.has(spec.run))
    problems.push({ path: ['run'], message: `there is no task "${spec.run}" in spec.tasks` });

  const made = [...tasks.values()].flatMap(({ outline }) => outline.makes ?? []);
  const needs = new Map<string, Use[]>();
  for (const [name, { declared, outline }] of tasks) {
    for (const [index, resource] of (declared.task.resources ?? []).entries()) {
      if (own(spec.resources, resource)) continue;
      problems.push({
        path: ['tasks', name, 'resources', index],
        message: `there is no resource "${resource}" in spec.resources`,
      });
    }
    problems.push(...(outline.problems ?? []));

    // One use of each maker's output is enough to judge the order by.
    const firstUses = new Map<Outline['makes'], Use>();
    for (const use of usesOf(name, outline, problems)) {
      const source = made.find((makes) => provides(makes, use));
      if (source) firstUses.set(source, firstUses.get(source) ?? use);
      else if (use.scope !== 'params' || paramOf(spec.params, use.key) === undefined) {
        const lack = use.scope === 'params' ? 'is not in spec.params' : 'is made by no task';
        problems.push({ path: use.path, message: `${written(use)} ${lack}. ${escapeHint}` });
      }
    }
    needs.set(name, [...firstUses.values()]);
  }

  const flowOf = flows(tasks, needs, problems);
  for (const name of tasks.keys()) flowOf(name);
  for (const use of flowOf(spec.run).needs) {
    const makers = [...tasks]
      .filter(([, { outline }]) => provides(outline.makes, use))
      .map(([name]) => `"${name}"`);
    const message = `the task "${use.task}" uses ${written(use)} before anything makes it; run ${makers.join(' or ')} before it, in a serial multi`;
    problems.push({ path: use.path, message });
  }
  // Several tasks may share a resource, and with it its mistakes.
  return [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
}

function usesOf(task: string, { templates = [] }: Outline, problems: Problem[]): Use[] {
  try {
    return placeholdersIn(templates.map(({ value }) => value)).map(
      ({ path: [index, ...within], ...use }) => ({
        ...use,
        task,
        path: [...(templates[Number(index)]?.path ?? []), ...within],
      }),
    );
  } catch (error) {
    if (!(error instanceof PlanFault)) throw error;
    problems.push({ path: ['tasks', task], message: error.message });
    return [];
  }
}

/** Works out each task's flow once, and reports the cycles that it meets. */
function flows(tasks: KnownTasks, needs: Map<string, Use[]>, problems: Problem[]): (name: string) => Flow {
  const known = new Map<string, Flow>();

  return function flowOf(name: string, above: string[] = []): Flow {
    if (above.includes(name)) {
      const cycle = [...above.slice(above.indexOf(name)), name].join(' -> ');
      problems.push({ path: ['tasks', name], message: `the tasks run each other in a cycle: ${cycle}` });
      return { makes: new Set(), needs: new Set() };
    }
    const before = known.get(name);
    if (before) return before;

    const { makes, stages = [] } = tasks.get(name)?.outline ?? {};
    const flow: Flow = { makes: new Set(), needs: new Set(needs.get(name)) };
    for (const stage of stages) {
      const children = stage.map((child) => flowOf(child, [...above, name]));
      const made = [...flow.makes];
      for (const child of children) {
        for (const use of child.needs) if (!made.some((each) => provides(each, use))) flow.needs.add(use);
        for (const each of child.makes) flow.makes.add(each);
      }
    }
    flow.makes.add(makes);
    known.set(name, flow);
    return flow;
  };
}
