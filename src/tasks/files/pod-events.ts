import type { Informer } from '../../kube/informer.ts';
import { listAndWatch, type WatchContext } from '../../kube/list-watch.ts';
import { withoutManagedFields, type Event, type Pod } from '../../kube/objects.ts';
import { events } from '../../kube/resources.ts';

/** A pod's first Events may overtake the news of the pod, by this many others at most. */
const maxUnmatched = 200;

/**
 * The Events of task pods, gathered from one watch. The API server has no index of Events, so to ask for each
 * pod's would have it read all those of the namespace, once for every task.
 */
export class PodEvents {
  readonly #context: WatchContext;
  /** By the pod's uid, then by name. It has only the pods whose whole life the watch has covered. */
  readonly #byPod = new Map<string | undefined, Map<string, Event>>();
  /** The latest that are of no such pod. Absent until the watch has begun. */
  #unmatched: Event[] | undefined;

  constructor(context: WatchContext, pods: Informer<Pod>) {
    this.#context = context;
    pods.onChange(({ previous, current }) => {
      if (previous?.metadata.uid === current?.metadata.uid) return;
      if (previous) this.#byPod.delete(previous.metadata.uid);
      if (current && isNew(current)) this.#track(current);
    });
    const selection = { fieldSelector: 'involvedObject.kind=Pod' };
    void listAndWatch(context, events, selection, {
      list: () => this.#list(),
      onEvent: ({ type, object }) => (type === 'ADDED' || type === 'MODIFIED') && this.#onEvent(object),
    });
  }

  async of({ metadata: { namespace, uid } }: Pod): Promise<Event[]> {
    const byPod = this.#byPod.get(uid);
    if (byPod) return [...byPod.values()];
    const fieldSelector = `involvedObject.uid=${uid}`;
    return this.#context.client.list(events, { namespace, fieldSelector }).catch(() => []);
  }

  async #list(): Promise<string> {
    this.#byPod.clear();
    this.#unmatched = undefined;
    const { metadata } = await this.#context.client.listPage(events, { limit: 1 });
    this.#unmatched = [];
    return metadata.resourceVersion;
  }

  #track({ metadata: { uid } }: Pod): void {
    if (!this.#unmatched) return;
    const early = this.#unmatched.filter(({ involvedObject }) => involvedObject.uid === uid);
    this.#byPod.set(uid, new Map(early.map((event) => [event.metadata.name, event])));
  }

  #onEvent(received: Event): void {
    const event = withoutManagedFields(received);
    const byPod = this.#byPod.get(event.involvedObject.uid);
    if (byPod) byPod.set(event.metadata.name, event);
    else if (this.#unmatched && this.#unmatched.push(event) > maxUnmatched) this.#unmatched.shift();
  }
}

/** No scheduler has looked at it, so it has no Events from before. */
const isNew = ({ spec, status }: Pod): boolean => !spec?.nodeName && !status?.conditions?.length;
