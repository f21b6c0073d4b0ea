import { once } from 'node:events';
import { Registry } from 'prom-client';
import { expect, test } from 'vitest';
import type { Plan } from '../../src/api/plans/plan.ts';
import { systemClock } from '../../src/kube/clock.ts';
import { createLogger } from '../../src/kube/logger.ts';
import { secretData } from '../../src/kube/objects.ts';
import { configMaps, events, roleBindings, roles, secrets, services } from '../../src/kube/resources.ts';
import { Runtime } from '../../src/kube/runtime.ts';
import { accountOf } from '../../src/plans/account.ts';
import { eventually } from '../support/eventually.ts';
import { admin, client, namespace, put, ref, signal } from './kube-fixture.ts';

function loggingRuntime() {
  const lines: Record<string, any>[] = [];
  const log = createLogger('info', { write: (line) => void lines.push(JSON.parse(line)) });
  const runtime = new Runtime({ client, clock: systemClock, log, metrics: new Registry(), signal });
  /** Runs `work` as one reconcile. Retries do nothing. */
  async function reconcile(work: () => Promise<unknown>, controller = 'test') {
    const pending = [work];
    const queue = runtime.queue(controller, async () => {
      await pending.pop()?.();
    });
    queue.add(`${namespace}/owner`);
    queue.start();
    await queue.idle();
  }
  return { runtime, lines, reconcile };
}

const write = (verb: string, kind: string, name: string) => ({ verb, kind, namespace, name });
const create = (name: string) => client.create(configMaps, { metadata: ref(name) });

test('a reconcile logs its writes in one line, and its other lines carry the same id', async () => {
  const { runtime, lines, reconcile } = loggingRuntime();
  await reconcile(async () => {
    const made = await client.create(configMaps, { metadata: { namespace, name: 'a' } });
    runtime.log.info('halfway');
    await client.replace(configMaps, { ...made, data: { a: '1' } });
    await client.delete(configMaps, ref('a'));
    await client.apply(services, { metadata: ref('b'), spec: { clusterIP: 'None' } });
    const condition = { type: 'A', status: 'True', reason: 'A', message: '' };
    const conditions = [{ ...condition, lastTransitionTime: '2020-01-01T00:00:00Z' }];
    await client.patch(services, ref('b'), { status: { conditions } }, 'status');
  });
  const reconcileId = lines[0]!.reconcileId;
  expect(reconcileId).toMatch(/^[0-9a-f]{16}$/);
  expect(lines).toMatchObject([
    { msg: 'halfway', reconcileId },
    {
      level: 'info',
      msg: 'reconciled',
      controller: 'test',
      object: `${namespace}/owner`,
      reconcileId,
      durationMs: expect.any(Number),
      writeCount: 5,
    },
  ]);
  expect(lines[1]!.writes).toEqual([
    write('create', 'ConfigMap', 'a'),
    write('update', 'ConfigMap', 'a'),
    write('delete', 'ConfigMap', 'a'),
    write('apply', 'Service', 'b'),
    { ...write('patch', 'Service', 'b'), subresource: 'status' },
  ]);
});

test('reads, dry runs, reviews and writes that change nothing log nothing', async () => {
  const { runtime, lines, reconcile } = loggingRuntime();
  await put('cached', 'same');
  await admin.create(secrets, { metadata: ref('read') });
  await admin.create(configMaps, { metadata: { ...ref('going'), finalizers: ['test.dev/hold'] } });
  await admin.delete(configMaps, ref('going'));
  runtime.informer(configMaps, { namespace });
  await runtime.start();
  await reconcile(async () => {
    await client.apply(configMaps, { metadata: ref('cached'), data: { value: 'same' } });
    await client.get(secrets, ref('read'));
    await client.patch(secrets, ref('read'), { type: 'Opaque' });
    await client.create(configMaps, { metadata: ref('dry') }, { dryRun: true });
    await client.delete(configMaps, ref('absent'));
    await client.delete(configMaps, ref('going'));
    const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
    await client.request({ method: 'POST', path, body: {} });
  });
  expect(lines).toEqual([]);

  // The object goes, though the response has its old version.
  await reconcile(() => client.patch(configMaps, ref('going'), { metadata: { finalizers: [] } }));
  expect(lines).toMatchObject([{ writes: [write('patch', 'ConfigMap', 'going')] }]);
});

test('a long list of writes is cut, and counted in full', async () => {
  const { lines, reconcile } = loggingRuntime();
  await reconcile(() => Promise.all(Array.from({ length: 23 }, (_, index) => create(`map-${index}`))));
  expect(lines).toMatchObject([{ writeCount: 23, writes: { length: 20 } }]);
});

test('a failure logs a stack, its cause and the writes before it', async () => {
  const { lines, reconcile } = loggingRuntime();
  await reconcile(async function failingStep() {
    await create('first');
    const cause = await create('Not a name').catch((error: unknown) => error);
    throw new Error('The step failed.', { cause });
  });
  expect(lines).toMatchObject([
    {
      level: 'error',
      msg: 'reconcile failed',
      reconcileId: expect.any(String),
      writes: [write('create', 'ConfigMap', 'first')],
      err: {
        message: 'The step failed.',
        stack: expect.stringContaining('at failingStep'),
        cause: { type: 'KubeError', status: 422, stack: expect.stringContaining('transport.ts') },
      },
    },
  ]);
});

test('a conflict is no error, and hides no write', async () => {
  const { lines, reconcile } = loggingRuntime();
  await put('taken');
  await reconcile(() => create('taken'));
  expect(lines).toEqual([]);
  await reconcile(() => create('free').then(() => create('taken')));
  expect(lines).toMatchObject([{ level: 'info', writes: [write('create', 'ConfigMap', 'free')] }]);
  expect(lines[0]).not.toHaveProperty('err');
});

test('no line holds a Secret’s value, even when the API server quotes it', async () => {
  const { lines, reconcile } = loggingRuntime();
  const password = 'correct-horse-battery';
  const data = secretData({ password });
  const messages: string[] = [];
  const failing = (request: () => Promise<unknown>) =>
    reconcile(() =>
      request().catch((error: Error) => {
        messages.push(error.message);
        throw error;
      }),
    );
  await reconcile(() => client.create(secrets, { metadata: ref('login'), data }));
  await failing(() => client.patch(secrets, ref('login'), { unknownField: true }));
  await failing(() => client.patch(secrets, ref('login'), { data: { other: password } }));
  await failing(() => client.apply(secrets, { metadata: ref('login'), data: [password] as never }));
  await failing(() => client.apply(secrets, { metadata: ref('login'), data: { a: [password] as never } }));

  const leak = new RegExp(`${password}|${data.password}`);
  expect(messages.filter((message) => leak.test(message))).not.toEqual([]);
  expect(lines.map(({ level }) => level)).toEqual(['info', 'error', 'error', 'error', 'error']);
  expect(JSON.stringify(lines)).not.toMatch(leak);
});

test('writes through a plan’s impersonating client count', async () => {
  const { lines, reconcile } = loggingRuntime();
  const rules = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['create'] }];
  await admin.create(roles, { metadata: ref('writer'), rules });
  await admin.create(roleBindings, {
    metadata: ref('writer'),
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'writer' },
    subjects: [{ kind: 'ServiceAccount', ...ref('writer') }],
  });
  const account = accountOf(
    { metadata: ref('plan'), spec: { serviceAccountName: 'writer' } } as Plan,
    client,
  );
  await eventually(() => account.create(configMaps, { metadata: ref('theirs') }, { dryRun: true }));
  await reconcile(() => account.create(configMaps, { metadata: ref('theirs') }));
  expect(lines).toMatchObject([{ writes: [write('create', 'ConfigMap', 'theirs')] }]);
});

test('Events, listeners and the next reconcile are not attributed to the reconcile that set them off', async () => {
  const { runtime, lines, reconcile } = loggingRuntime();
  const cache = runtime.informer(secrets, { namespace, labelSelector: 'never=watched' });
  const next = runtime.queue('next', async () => {
    await create('by-next');
  });
  let byListener: Promise<unknown> | undefined;
  cache.onChange(() => {
    byListener = create('by-listener');
  });
  await runtime.start();
  await reconcile(async () => {
    const owner = cache.remember(await client.create(secrets, { metadata: ref('owner') }));
    await byListener;
    runtime.events.record(owner, { type: 'Normal', reason: 'Made', message: '' });
    await eventually(async () => expect(await admin.list(events, { namespace })).toHaveLength(1));
    next.add('key');
    await eventually(() => expect(lines).toHaveLength(2));
  });
  expect(lines).toMatchObject([
    { msg: 'wrote outside a reconcile', writes: [write('create', 'ConfigMap', 'by-listener')] },
    { controller: 'next', writes: [write('create', 'ConfigMap', 'by-next')] },
    { controller: 'test', writes: [write('create', 'Secret', 'owner')] },
  ]);
  expect(new Set(lines.map(({ reconcileId }) => reconcileId)).size).toBe(3);
  expect(lines[0]).not.toHaveProperty('reconcileId');
});

test('a write that outlasts its reconcile keeps the id, and one that starts afterwards has none', async () => {
  const { lines, reconcile } = loggingRuntime();
  const gate = new EventTarget();
  let [slow, afterwards]: Promise<unknown>[] = [];
  await reconcile(async () => {
    slow = create('slow');
    afterwards = once(gate, 'open').then(() => create('afterwards'));
  });
  await slow;
  gate.dispatchEvent(new Event('open'));
  await afterwards;
  expect(lines).toMatchObject([
    { msg: 'wrote late', reconcileId: expect.any(String), writes: [write('create', 'ConfigMap', 'slow')] },
    { msg: 'wrote outside a reconcile', writes: [write('create', 'ConfigMap', 'afterwards')] },
  ]);
  expect(lines[1]).not.toHaveProperty('reconcileId');
});
