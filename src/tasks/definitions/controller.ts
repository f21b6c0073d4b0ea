import type { Addon, Extension, Subject, TaskKind } from '../../api/tasks/definitions.ts';
import { findCondition } from '../../kube/conditions.ts';
import { tolerate } from '../../kube/errors.ts';
import type { Informer } from '../../kube/informer.ts';
import { sameJson } from '../../kube/json.ts';
import { keyOf, refOf, type KubeObject } from '../../kube/objects.ts';
import { readyCondition, recordReadiness, type Readiness } from '../../kube/readiness.ts';
import type { Runtime } from '../../kube/runtime.ts';
import {
  addonReadiness,
  extensionReadiness,
  kindReadiness,
  subjectReadiness,
  type DefinitionLookup,
} from './readiness.ts';

type Definition = TaskKind | Addon | Extension | Subject;

export interface DefinitionCaches {
  kinds: Informer<TaskKind>;
  addons: Informer<Addon>;
  extensions: Informer<Extension>;
  subjects: Informer<Subject>;
}

/** Declares the controllers that show a definition's faults in its own status. */
export function startDefinitions(
  runtime: Runtime,
  { kinds, addons, extensions, subjects }: DefinitionCaches,
): void {
  startReadinessController(runtime, kinds, kindReadiness, kinds);
  startReadinessController(runtime, addons, addonReadiness, kinds);
  startReadinessController(runtime, extensions, extensionReadiness, addons);
  startReadinessController(runtime, subjects, subjectReadiness);
}

function startReadinessController<T extends Definition, Named extends KubeObject>(
  runtime: Runtime,
  cache: Informer<T>,
  readinessOf: (definition: T, named: DefinitionLookup<Named>) => Readiness,
  referenced?: Informer<Named>,
): void {
  const queue = runtime.queue(cache.resource.plural, async (key) => {
    const { namespace, name } = refOf(key);
    const definition = cache.get({ namespace, name });
    if (!definition) return;
    const readiness = readinessOf(definition, (other) => referenced?.get({ namespace, name: other }));
    await report(runtime, cache, definition, readiness);
  });
  cache.onChange(({ object }) => queue.add(keyOf(object.metadata)));
  referenced?.onChange(({ object, previous, current }) => {
    const [before, after] = [previous?.metadata, current?.metadata];
    if (before?.uid === after?.uid && before?.generation === after?.generation) return;
    for (const { metadata } of cache.indexed(object.metadata.namespace)) queue.add(keyOf(metadata));
  });
}

async function report<T extends Definition>(
  { client, clock, events }: Runtime,
  cache: Informer<T>,
  definition: T,
  readiness: Readiness,
): Promise<void> {
  const status = readyCondition(definition, readiness, clock.now());
  const { observedGeneration, conditions } = definition.status ?? {};
  if (sameJson({ observedGeneration, conditions }, status)) return;

  // A merge patch of these two fields alone, because tasks write a Subject's `status.tags`.
  const updated = await client
    .patch(cache.resource, definition.metadata, { status }, 'status')
    .catch(tolerate(404));
  if (!updated) return;
  cache.remember(updated);
  // A definition that was never at fault is no news.
  if (!readiness.holds || findCondition(definition, 'Ready')?.status === 'False') {
    recordReadiness(events, definition, readiness);
  }
}
