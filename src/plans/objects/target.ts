import type { KubeClient } from '../../kube/client.ts';
import { tolerate } from '../../kube/errors.ts';
import { isRecord } from '../../kube/json.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { apiPath, type Resource } from '../../kube/resources.ts';
import { render, type Path } from '../placeholders.ts';
import { PlanError } from '../step-result.ts';
import {
  resourcesOf,
  type NamedResource,
  type SpecProblem,
  type StepContext,
  type TaskDefinition,
} from '../task-kind.ts';

/** An object that a task applies or deletes. */
export interface Target {
  /** Its name in `spec.resources`. */
  name: string;
  /** Such as `Deployment web`. */
  title: string;
  object: KubeObject;
  /** Absent if the cluster doesn't serve its kind. */
  resource: (Resource & { hasStatus: boolean }) | undefined;
  live: KubeObject | undefined;
}

type Served = { name: string; kind: string; namespaced: boolean }[];

/** It becomes part of a URL. */
const apiVersionPattern = /^([a-z0-9][-a-z0-9.]*\/)?[a-z][a-z0-9]*$/;

/** What keeps a task's resources from being objects that a plan can act on. */
export function objectProblems(task: TaskDefinition): SpecProblem[] {
  const isResolved = (text: string): boolean => !text.includes('{{');
  return resourcesOf(task).flatMap(({ path, value }) => {
    const problem = problemOf(value, task.namespace, isResolved);
    return problem ? { path: [...path, ...problem.path], message: problem.message } : [];
  });
}

function problemOf(
  { apiVersion, kind, metadata, image }: Record<string, unknown>,
  ownNamespace: string | undefined,
  isResolved: (text: string) => boolean,
): SpecProblem | undefined {
  const { name, namespace } = isRecord(metadata) ? metadata : {};
  const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';
  const required = (...path: Path): SpecProblem => ({ path, message: 'is required, as text' });

  if (image && !kind)
    return { path: [], message: 'is a container, which only a pipe or outputVars task can run' };
  if (!isText(apiVersion)) return required('apiVersion');
  if (!isText(kind)) return required('kind');
  if (!isText(name)) return required('metadata', 'name');
  if (isResolved(apiVersion) && !apiVersionPattern.test(apiVersion)) {
    return { path: ['apiVersion'], message: 'must be like v1 or apps/v1' };
  }
  if (isText(namespace) && isResolved(namespace) && ownNamespace && namespace !== ownNamespace) {
    return {
      path: ['metadata', 'namespace'],
      message: 'a plan acts only in its own namespace; remove this field',
    };
  }
  return undefined;
}

/** Fills in the placeholders of the resources, and looks each up in the cluster. */
export async function targetsOf(step: StepContext, resources: NamedResource[]): Promise<Target[]> {
  const { account, namespace, bindingOf } = step;
  const templates = resources.map(({ value }) => value);
  const manifests = render(templates, (placeholder) => bindingOf(placeholder).value) as Record<
    string,
    unknown
  >[];
  const groups = new Map<string, Served>();
  const targets: Target[] = [];

  for (const [index, manifest] of manifests.entries()) {
    const name = resources[index]?.name ?? '';
    const problem = problemOf(manifest, namespace, () => true);
    if (problem)
      throw new PlanError('InvalidResource', `${name}: ${problem.path.join('.')}: ${problem.message}.`);

    const { apiVersion, kind, metadata } = manifest as unknown as Required<KubeObject>;
    const served = groups.get(apiVersion) ?? (await servedIn(account, apiVersion));
    groups.set(apiVersion, served);
    const collection = served.find((each) => each.kind === kind && !each.name.includes('/'));
    if (collection && !collection.namespaced) {
      throw new PlanError(
        'InvalidResource',
        `${name}: a ${kind} is cluster-wide, and a plan acts only in its own namespace.`,
      );
    }
    const hasStatus = served.some((each) => each.name === `${collection?.name}/status`);
    const resource = collection && { apiVersion, kind, plural: collection.name, hasStatus };
    const object = { ...manifest, metadata: { ...metadata, namespace } };
    const live = resource && (await account.get(resource, object.metadata));
    targets.push({ name, title: `${kind} ${metadata.name}`, object, resource, live });
  }
  return targets;
}

async function servedIn(account: KubeClient, apiVersion: string): Promise<Served> {
  const group = await account
    .request<{ resources: Served }>({ path: apiPath(apiVersion) })
    .catch(tolerate(404));
  return group?.resources ?? [];
}
