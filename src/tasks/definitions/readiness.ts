import type { Addon, Extension, Subject, TaskKind } from '../../api/tasks/definitions.ts';
import { jsonProblem } from '../../api/tasks/limits.ts';
import type { Readiness } from '../../kube/readiness.ts';
import { selectorProblem } from '../selector.ts';
import { definitionReasons, type DefinitionReason } from './reasons.ts';

/** Finds a definition in the same namespace. */
export type DefinitionLookup<T> = (name: string) => T | undefined;

export function kindReadiness(kind: TaskKind, kindNamed: DefinitionLookup<TaskKind>): Readiness {
  const cycle = cycleThrough(kind.metadata.name, (name) => kindNamed(name)?.spec.dependencies ?? []);
  return (
    invalid(
      'DependencyCycle',
      cycle && `It depends on itself: ${cycle.join(' -> ')}. Remove one dependency.`,
    ) ??
    invalid('InvalidData', jsonProblem('data', kind.spec.data)) ??
    valid(missingNote('TaskKind', kind.spec.dependencies, kindNamed))
  );
}

export function addonReadiness({ spec }: Addon, kindNamed: DefinitionLookup<TaskKind>): Readiness {
  return selectorOrMetadataProblem(spec) ?? valid(missingNote('TaskKind', spec.kinds, kindNamed));
}

export function extensionReadiness({ spec }: Extension, addonNamed: DefinitionLookup<Addon>): Readiness {
  return selectorOrMetadataProblem(spec) ?? valid(missingNote('Addon', spec.addons, addonNamed));
}

export function subjectReadiness({ spec, status }: Subject): Readiness {
  return (
    invalid('InvalidTag', tagProblem('spec.tags', spec.tags) ?? tagProblem('status.tags', status?.tags)) ??
    invalid('InvalidData', jsonProblem('data', spec.data)) ??
    valid()
  );
}

function selectorOrMetadataProblem({
  selector,
  metadata,
}: Addon['spec'] | Extension['spec']): Readiness | undefined {
  return (
    invalid('InvalidSelector', selectorProblem(selector)) ??
    invalid('InvalidMetadata', jsonProblem('metadata', metadata))
  );
}

/** Selectors ignore spaces around `=` but tags are compared exactly, so a padded tag would silently never match. */
function tagProblem(field: string, tags: string[] = []): string | undefined {
  const bad = tags.find((tag) => {
    const at = tag.indexOf('=');
    const parts = at < 0 ? [tag] : [tag.slice(0, at), tag.slice(at + 1)];
    return parts.some((part) => part === '' || part !== part.trim());
  });
  return bad === undefined
    ? undefined
    : `${field} holds ${JSON.stringify(bad)}. Write Category=Name or a bare Category, with no spaces around either.`;
}

/** The shortest way from `start` back to itself. A kind that only leads to a cycle is not in it. */
function cycleThrough(start: string, dependenciesOf: (name: string) => string[]): string[] | undefined {
  const paths = new Map([[start, [start]]]);
  // A Map's iterator also visits what is added on the way, which makes this breadth-first.
  for (const [name, path] of paths) {
    for (const next of dependenciesOf(name)) {
      if (next === start) return [...path, start];
      if (!paths.has(next)) paths.set(next, [...path, next]);
    }
  }
  return undefined;
}

/** No fault, since manifests are applied in any order, but a typo looks just the same. */
function missingNote(
  kind: string,
  names: string[] = [],
  named: DefinitionLookup<unknown>,
): string | undefined {
  const missing = names.filter((name) => !named(name));
  return missing.length > 0 ? `There is no ${kind} named ${missing.join(' or ')} yet.` : undefined;
}

function invalid(reason: DefinitionReason, message: string | undefined): Readiness | undefined {
  return message === undefined ? undefined : { holds: false, reason, message };
}

function valid(note?: string): Readiness {
  return {
    holds: true,
    reason: definitionReasons.Valid.name,
    message: ['Tasks can use it.', note].join(' ').trim(),
  };
}
