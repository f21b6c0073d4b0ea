import type { Addon, Extension, Subject, TaskKind } from '../api/tasks/definitions.ts';
import { jsonProblem, taskLimits } from '../api/tasks/limits.ts';
import type { Task } from '../api/tasks/task.ts';
import { tagsOf } from './addon-contract.ts';
import { postponed, type Wait } from './scheduling/model.ts';
import { matches, parseSelector, SelectorError } from './selector.ts';

/** What a namespace defines, and the task's own kind and subject if they exist. */
export interface Definitions {
  kind: TaskKind | undefined;
  subject: Subject | undefined;
  addons: Addon[];
  extensions: Extension[];
}

export interface AddonSelection {
  /** Absent if the task runs a container of its own. */
  addon: Addon | undefined;
  extensions: Extension[];
}

/** What the task runs with, or why that can't be told yet. Ties go by name. */
export function select(task: Task, definitions: Definitions): AddonSelection | Wait {
  const { spec } = task;
  const tooLarge = jsonProblem('spec.data', spec.data);
  if (tooLarge) return { state: 'Failed', reason: 'InvalidData', message: tooLarge };
  if (spec.kind && !definitions.kind) return missing('TaskKind', spec.kind);
  if (spec.subject && !definitions.subject) return missing('Subject', spec.subject);

  const tags = tagsOf(definitions.subject);
  const addon = spec.container ? undefined : selectAddon(task, definitions.addons, tags);
  if (addon && 'reason' in addon) return addon;
  const extensions = selectExtensions(task, addon, definitions.extensions, tags);
  if ('reason' in extensions) return extensions;

  const [problem] = [
    jsonProblem(`The data of the TaskKind "${spec.kind}"`, definitions.kind?.spec.data),
    ...[addon, ...extensions].map((each) =>
      jsonProblem(`The metadata of "${each?.metadata.name}"`, each?.spec.metadata),
    ),
  ].filter((each) => each !== undefined);
  return problem ? postponed('InvalidDefinition', problem) : { addon, extensions };
}

function selectAddon({ spec }: Task, addons: Addon[], tags: string[]): Addon | Wait {
  if (spec.addon)
    return addons.find(({ metadata }) => metadata.name === spec.addon) ?? missing('Addon', spec.addon);
  const candidates = addons.filter((addon) => addon.spec.kinds?.includes(spec.kind ?? '')).toSorted(byName);
  for (const addon of candidates) {
    const serves = matchesTags('Addon', addon, tags);
    if (serves !== false) return serves === true ? addon : serves;
  }
  const whose = spec.subject ? `the tags of the subject "${spec.subject}"` : 'a task with no subject';
  return postponed(
    'NoAddon',
    candidates.length === 0
      ? `No Addon does the kind "${spec.kind}". It starts when one lists that kind.`
      : `No Addon of the kind "${spec.kind}" has a selector that matches ${whose}. It starts when one does.`,
  );
}

function selectExtensions(
  { spec }: Task,
  addon: Addon | undefined,
  extensions: Extension[],
  tags: string[],
): Extension[] | Wait {
  const chosen: Extension[] = [];
  if (spec.extensions) {
    for (const name of new Set(spec.extensions)) {
      const extension = extensions.find(({ metadata }) => metadata.name === name);
      if (!extension) return missing('Extension', name);
      chosen.push(extension);
    }
    return chosen;
  }
  const offered = extensions.filter((each) => addon && each.spec.addons?.includes(addon.metadata.name));
  for (const extension of offered.toSorted(byName)) {
    const serves = matchesTags('Extension', extension, tags);
    if (serves === true) chosen.push(extension);
    else if (serves !== false) return serves;
  }
  return chosen.length <= taskLimits.extensions
    ? chosen
    : postponed(
        'InvalidDefinition',
        `${chosen.length} Extensions match, and the limit is ${taskLimits.extensions}. Narrow their selectors.`,
      );
}

/** A broken selector might have matched, so the task waits for it to be mended rather than run with the wrong parts. */
function matchesTags(kind: string, { metadata, spec }: Addon | Extension, tags: string[]): boolean | Wait {
  try {
    return matches(parseSelector(spec.selector ?? ''), tags);
  } catch (error) {
    if (!(error instanceof SelectorError)) throw error;
    return postponed(
      'InvalidSelector',
      `It starts when the ${kind} "${metadata.name}" is corrected. ${error.message}`,
    );
  }
}

function missing(kind: 'TaskKind' | 'Subject' | 'Addon' | 'Extension', name: string): Wait {
  return postponed(
    `${kind}NotFound`,
    `The ${kind} "${name}" does not exist. The task starts when it is created in this namespace.`,
  );
}

const byName = (a: Addon | Extension, b: Addon | Extension): number =>
  a.metadata.name < b.metadata.name ? -1 : 1;
