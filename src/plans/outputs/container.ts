import type { PlanTask } from '../../api/plans/plan.ts';
import type { Container, EnvVar } from '../../kube/objects.ts';
import { render, type Path } from '../placeholders.ts';
import { PlanError } from '../step-result.ts';
import {
  resourcesOf,
  type SpecProblem,
  type StepContext,
  type TaskDefinition,
  type Template,
} from '../task-kind.ts';

/** The block of a task that runs a container. */
export type ContainerBlock = Pick<NonNullable<PlanTask['pipe']>, 'podTemplate'>;

export interface ContainerInputs extends ContainerBlock {
  container: Container;
  /** Of the earlier outputs that it uses. */
  revisions: string[];
}

export function containerOutline(
  task: TaskDefinition<ContainerBlock>,
  field: string,
): { templates: Template[]; problems: SpecProblem[] } {
  const resources = resourcesOf(task);
  const message = `must be a container, with an image and no kind, because the task "${task.name}" runs it`;
  return {
    templates: [
      ...resources,
      { path: ['tasks', task.name, field, 'podTemplate'], value: task.block.podTemplate },
    ],
    problems: resources
      .filter(({ value }) => !value.image || value.kind)
      .map(({ path }) => ({ path, message })),
  };
}

/** Where Kubernetes fills in `$(NAME)`. */
const expands = ([top, field, , part]: Path): boolean =>
  top === 'container' && (field === 'command' || field === 'args' || (field === 'env' && part === 'value'));

/** A lone `$` before one of our references would escape it. */
const loneDollar = /(?<!\$)((?:\$\$)*\$)(?=\$\(PLENUM_VAR_)/g;

/**
 * Fills in the placeholders of a task's container. A Task and its `pod.yaml` are open to whoever may read Tasks,
 * so a secret value is left for the kubelet to fill in, from its Secret.
 */
export function inputsOf(step: StepContext<ContainerBlock>): ContainerInputs {
  const template = { container: resourcesOf(step)[0]?.value, podTemplate: step.block.podTemplate };
  const revisions = new Set<string>();
  const secretEnv = new Map<string, EnvVar>();

  const filled = render(template, (placeholder, path) => {
    const { value, revision, secretKeyRef } = step.bindingOf(placeholder);
    if (revision) revisions.add(revision);
    if (!expands(path)) return value;
    // Only text is valid here, so a number that stands alone needn't keep its type.
    if (!secretKeyRef) return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
    const name = `PLENUM_VAR_${secretKeyRef.key}`;
    secretEnv.set(name, { name, valueFrom: { secretKeyRef } });
    return `$(${name})`;
  });
  const unescaped = JSON.stringify(filled).replaceAll(loneDollar, '$1$$');
  const { container, podTemplate } = JSON.parse(unescaped) as ContainerInputs;

  const env = container.env ?? [];
  if (!Array.isArray(env))
    throw new PlanError('InvalidResource', 'Its container’s env must be a list of names and values.');
  return {
    container: { ...container, env: [...secretEnv.values(), ...env] },
    podTemplate,
    revisions: [...revisions].toSorted(),
  };
}
