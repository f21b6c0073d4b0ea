import { jsonLines } from '../client/http.ts';
import type { KubeClient } from '../kube/client.ts';
import { withoutManagedFields, type KubeObject, type Ref } from '../kube/objects.ts';
import { pathOf, type Resource } from '../kube/resources.ts';
import { notFound } from './errors.ts';
import { streamed } from './streams.ts';

/** A line of JSON for the object as it is, then one for each change. */
export async function watch(
  request: Request,
  caller: KubeClient,
  kind: Resource,
  { namespace, name }: Ref,
): Promise<Response> {
  const fieldSelector = `metadata.name=${name}`;
  const { items, metadata } = await caller.listPage(kind, { namespace, fieldSelector });
  const [current] = items;
  if (!current) throw notFound(`${kind.kind} "${name}" not found in the namespace ${namespace}.`);

  // The client's own watch opens lazily, and a refusal must come before our first byte.
  const events = await caller.stream({
    path: pathOf(kind, { namespace }),
    query: {
      watch: true,
      fieldSelector,
      resourceVersion: metadata.resourceVersion,
      allowWatchBookmarks: true,
    },
    // Bookmarks come every minute.
    idleMs: 90_000,
  });
  return streamed(request, events, { 'content-type': 'application/x-ndjson' }, lines(current, events));
}

async function* lines(current: KubeObject, events: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  const line = (object: KubeObject) => Buffer.from(`${JSON.stringify(withoutManagedFields(object))}\n`);
  yield line(current);
  for await (const { type, object } of jsonLines<{ type: string; object: KubeObject }>(events)) {
    if (type === 'ERROR') return;
    yield type === 'BOOKMARK' ? Buffer.from('\n') : line(object);
    if (type === 'DELETED') return;
  }
}
