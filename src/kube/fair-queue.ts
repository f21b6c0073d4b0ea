/** A round-robin queue with a lane for each tenant, so that one tenant's backlog doesn't delay the others. */
export class FairQueue<Item> {
  // In round-robin order. No lane is empty.
  readonly #lanes = new Map<string, Set<Item>>();
  #length = 0;

  get length(): number {
    return this.#length;
  }

  lengthOf(tenant: string): number {
    return this.#lanes.get(tenant)?.size ?? 0;
  }

  /** An item that already waits keeps its place. */
  add(tenant: string, item: Item): void {
    const lane = this.#lanes.get(tenant) ?? new Set();
    if (!lane.has(item)) this.#length++;
    this.#lanes.set(tenant, lane.add(item));
  }

  /** The oldest ready item of the first lane that has one. That lane goes to the back. */
  take(isReady: (item: Item) => boolean = () => true): Item | undefined {
    for (const [tenant, lane] of this.#lanes)
      for (const item of lane) {
        if (!isReady(item)) continue;
        lane.delete(item);
        this.#length--;
        this.#lanes.delete(tenant);
        if (lane.size > 0) this.#lanes.set(tenant, lane);
        return item;
      }
    return undefined;
  }
}
