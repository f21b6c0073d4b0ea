import type { PlatformSettings } from '../../api/platform.ts';
import type { Task } from '../../api/tasks/task.ts';
import { messageOf } from '../../kube/errors.ts';
import type { Placement } from '../../placement/placement.ts';
import { withNetworkSettings } from '../../platform/network.ts';
import { currentAttempt, type QueueCaches } from '../caches.ts';
import { needsOf } from '../capacity/needs.ts';
import { noNeeds, type Needs, type Wait } from '../scheduling/model.ts';
import { select } from '../selection.ts';
import { buildPod, type TaskPod } from './build.ts';
import { podSecurityOf } from './security.ts';

/** What a task would take if it started now, or why it can't. */
export interface PodPreview {
  needs: Needs;
  addon?: string | undefined;
  blocker?: Wait;
}

/** Works out the pods of a namespace's waiting tasks, each only as often as its inputs change. */
export class PodPreviews {
  readonly #caches: QueueCaches;
  readonly #settings: PlatformSettings;
  readonly #placement: Placement;
  #known = new WeakMap<object, { generation: unknown; subject: unknown; preview: PodPreview }>();

  constructor(caches: QueueCaches, settings: PlatformSettings, placement: Placement) {
    this.#caches = caches;
    this.#settings = settings;
    this.#placement = placement;
  }

  /** Call when a definition, a quota's spec, a LimitRange or a placement policy changes. */
  invalidate(): void {
    this.#known = new WeakMap();
  }

  /** The answer is the same object until an input changes. `cacheKey` is any object that lives as long as the task. */
  of(task: Task, cacheKey: object): PodPreview {
    const { namespace, generation } = task.metadata;
    const subject = task.spec.subject && this.#caches.subjects.get({ namespace, name: task.spec.subject });
    const known = this.#known.get(cacheKey);
    if (known && known.generation === generation && known.subject === subject) return known.preview;
    const { pod: _pod, ...preview } = this.build(task);
    this.#known.set(cacheKey, { generation, subject, preview });
    return preview;
  }

  build(task: Task): PodPreview & { pod?: TaskPod } {
    const { kinds, subjects, addons, extensions, quotas, limitRanges, namespaces } = this.#caches;
    const { namespace = '' } = task.metadata;
    const selection = select(task, {
      kind: kinds.get({ namespace, name: task.spec.kind ?? '' }),
      subject: subjects.get({ namespace, name: task.spec.subject ?? '' }),
      addons: addons.indexed(namespace),
      extensions: extensions.indexed(namespace),
    });
    if ('reason' in selection) return { needs: noNeeds, blocker: selection };

    const security = podSecurityOf(namespaces.get({ name: namespace }), this.#settings);
    const { namespace: operatorNamespace, network } = this.#settings;
    try {
      const context = { operatorNamespace, ...security };
      const built = buildPod(task, currentAttempt(task), selection, context);
      const pod = this.#placement.place(withNetworkSettings(built, network), namespace);
      const needs = needsOf(pod.spec, quotas.indexed(namespace), limitRanges.indexed(namespace));
      return { pod, needs, addon: selection.addon?.metadata.name };
    } catch (error) {
      // Templates are stored unchecked, so any field may have any type.
      const message = `Its container or podTemplate doesn't have the shape of a pod's. Check that lists are lists. (${messageOf(error)})`;
      return { needs: noNeeds, blocker: { state: 'Failed', reason: 'InvalidPod', message } };
    }
  }
}
