// Read-only routes for task kinds, addons and subjects. They are written with kubectl.
import type { z } from 'zod';
import { addons, extensions, subjects, taskKinds } from '../api/tasks/definitions.ts';
import * as wire from '../client/wire.ts';
import type { KubeClient } from '../kube/client.ts';
import { withoutManagedFields, type KubeObject } from '../kube/objects.ts';
import type { Resource } from '../kube/resources.ts';
import { fetchObject } from './fetch-object.ts';
import { listPage } from './paging.ts';
import { answers, byName, inNamespace, pageOf, router } from './routing.ts';

export const definitionRoutes = router();

interface Definition {
  kind: Resource;
  object: z.ZodType;
  complete?: (caller: KubeClient, namespace: string, objects: KubeObject[]) => Promise<KubeObject[]>;
}

const definitions: Definition[] = [
  { kind: taskKinds, object: wire.taskKind },
  { kind: addons, object: wire.addon, complete: withExtensions },
  { kind: subjects, object: wire.subject },
];

async function withExtensions(caller: KubeClient, namespace: string, objects: KubeObject[]) {
  const all = (await caller.list(extensions, { namespace })).map(withoutManagedFields);
  return objects.map((addon) => ({
    ...addon,
    extensions: all.filter(({ spec }) => spec.addons?.includes(addon.metadata.name)),
  }));
}

for (const { kind, object, complete } of definitions) {
  const path = `/namespaces/{namespace}/${kind.plural}`;

  definitionRoutes.openapi(
    {
      operationId: `list${kind.kind}s`,
      tags: [kind.kind],
      summary: 'List them.',
      method: 'get',
      path,
      request: { params: inNamespace, query: wire.listQuery },
      responses: answers('A page.', pageOf(object)),
    },
    async (c) => {
      const { namespace } = c.req.valid('param');
      const page = await listPage(c.var.caller, kind, { namespace, ...c.req.valid('query') });
      return c.json({
        ...page,
        items: (await complete?.(c.var.caller, namespace, page.items)) ?? page.items,
      });
    },
  );

  definitionRoutes.openapi(
    {
      operationId: `get${kind.kind}`,
      tags: [kind.kind],
      summary: 'Read one.',
      method: 'get',
      path: `${path}/{name}`,
      request: { params: byName },
      responses: answers('It.', object),
    },
    async (c) => {
      const ref = c.req.valid('param');
      const found = withoutManagedFields(await fetchObject(c.var.caller, kind, ref));
      const [completed = found] = (await complete?.(c.var.caller, ref.namespace, [found])) ?? [];
      return c.json(completed);
    },
  );
}
