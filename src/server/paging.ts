import { z } from 'zod';
import { ApiError } from '../client/error.ts';
import type { Page } from '../client/wire.ts';
import type { KubeClient } from '../kube/client.ts';
import { tolerate } from '../kube/errors.ts';
import { withoutManagedFields, type KubeObject } from '../kube/objects.ts';
import type { Resource } from '../kube/resources.ts';

export interface PageRequest<T> {
  namespace: string;
  limit: number;
  labelSelector?: string | undefined;
  cursor?: string | undefined;
  /** For what Kubernetes can't select by. */
  matches?: ((object: T) => boolean) | undefined;
}

/** The last name that was seen, and the Kubernetes page to go on from. */
const position = z.object({ after: z.string(), from: z.string().optional() });
type Position = z.output<typeof position>;

const scanSize = 500;

/** A full page of matches, by name. A cursor never expires: without its Kubernetes token, the name still says where to go on. */
export async function listPage<T extends KubeObject>(
  client: KubeClient,
  kind: Resource<T>,
  { limit, cursor, matches, ...selection }: PageRequest<T>,
): Promise<Page<T>> {
  const start: Position = cursor ? decode(cursor) : { after: '' };
  const read = (from: string | undefined, size: number) =>
    client.listPage(kind, { ...selection, limit: size, continue: from });

  const items: T[] = [];
  for (let { from } = start, size = matches ? scanSize : limit; ; size = scanSize) {
    const page = await read(from, size).catch(tolerate(...(from ? [410] : [])));
    if (!page) {
      from = undefined;
      continue;
    }
    const after = items.at(-1)?.metadata.name ?? start.after;
    const found = page.items.filter((item) => item.metadata.name > after && (matches?.(item) ?? true));
    const surplus = found.splice(limit - items.length);
    items.push(...found.map(withoutManagedFields));

    if (surplus.length === 0) from = page.metadata.continue || undefined;
    if (surplus.length === 0 && !from) return { items };
    if (items.length === limit)
      return { items, next: encode({ after: items.at(-1)?.metadata.name ?? '', from }) };
  }
}

function encode(at: Position): string {
  return Buffer.from(JSON.stringify(at)).toString('base64url');
}

function decode(cursor: string): Position {
  try {
    return position.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw new ApiError(400, 'BadRequest', 'The cursor is not the `next` of a page. Start again without it.');
  }
}
