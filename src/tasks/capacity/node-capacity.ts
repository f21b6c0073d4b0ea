import { labels } from '../../api/labels.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { Clock } from '../../kube/clock.ts';
import type { Node, Pod } from '../../kube/objects.ts';
import { nodes, pods } from '../../kube/resources.ts';
import { isUnschedulable } from '../pod/attempt-result.ts';
import { minus, type Amounts } from '../scheduling/model.ts';
import { amountsOf, requestsOf } from './needs.ts';

export interface NodeCapacity {
  node: Node;
  /** What it would offer if this namespace's task pods were gone. */
  room: Amounts;
}

const refreshEveryMs = 10_000;
const maxNodes = 32;

/**
 * The nodes on which a queue could make room for a pod that fits none. It asks the API server, and only while
 * there is such a pod, because the operator caches no pods but its own.
 */
export class NodeCapacities {
  nodes: ReadonlyMap<string, NodeCapacity> = new Map();
  readonly #context: { client: KubeClient; clock: Clock };
  readonly #namespace: string;
  #last = { at: -Infinity, names: '' };

  constructor(context: { client: KubeClient; clock: Clock }, namespace: string) {
    this.#context = context;
    this.#namespace = namespace;
  }

  /** Returns when it is due again. */
  async refresh(queuePods: Pod[]): Promise<number> {
    if (!queuePods.some(isUnschedulable)) return Infinity;
    const { client, clock } = this.#context;
    const inUse = queuePods.flatMap(({ spec }) => spec?.nodeName ?? []).toSorted();
    const names = [...new Set([...inUse, ...this.nodes.keys()])].slice(0, maxNodes).toSorted();
    if (clock.now() >= this.#last.at + refreshEveryMs || names.join() !== this.#last.names) {
      const capacity = await Promise.all(
        names.map((name) => readNode(client, name, this.#namespace).catch(() => this.nodes.get(name))),
      );
      this.nodes = new Map(
        capacity.flatMap((each) => (each ? [[each.node.metadata.name, each] as const] : [])),
      );
      this.#last = { at: clock.now(), names: names.join() };
    }
    return this.#last.at + refreshEveryMs;
  }
}

async function readNode(
  client: KubeClient,
  name: string,
  namespace: string,
): Promise<NodeCapacity | undefined> {
  const fieldSelector = `spec.nodeName=${name},status.phase!=Succeeded,status.phase!=Failed`;
  const [node, podsOnNode] = await Promise.all([
    client.get(nodes, { name }),
    client.list(pods, { fieldSelector }),
  ]);
  if (!node) return undefined;
  const room = podsOnNode
    .filter(({ metadata }) => metadata.namespace !== namespace || !metadata.labels?.[labels.task])
    .reduce(
      (left, { spec }) => (spec ? minus(left, requestsOf(spec)) : left),
      amountsOf(node.status?.allocatable),
    );
  return { node, room };
}
