import { describe, expect, test } from 'vitest';
import { systemClock } from '../../src/kube/clock.ts';
import { Informer } from '../../src/kube/informer.ts';
import { secretData, secretValue } from '../../src/kube/objects.ts';
import { References } from '../../src/kube/references.ts';
import { configMaps, secrets } from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { admin, client, log, names, namespace, newRuntime, proxy, put, ref, signal } from './kube-fixture.ts';

describe('an informer', () => {
  async function follow() {
    const informer = new Informer(configMaps, { namespace, indexBy: ({ data }) => data?.value });
    const changes: string[] = [];
    informer.onChange(({ object, current }) =>
      changes.push(`${object.metadata.name}=${current ? current.data?.value : 'deleted'}`),
    );
    await informer.start({ client, clock: systemClock, log, signal });
    return { informer, changes };
  }

  /** Resolves once the server has forgotten everything up to now. */
  async function historyExpires() {
    const { metadata } = await admin.listPage(configMaps, { namespace });
    const query = { resourceVersion: metadata.resourceVersion, resourceVersionMatch: 'Exact' };
    await eventually(async () => {
      await admin.apply(secrets, { metadata: ref('tick'), data: secretData({ at: String(Date.now()) }) });
      const past = admin.request({ path: `/api/v1/namespaces/${namespace}/configmaps`, query });
      await expect(past).rejects.toMatchObject({ status: 410 });
    });
  }

  test('is complete once started, and then follows changes, in its index too', async () => {
    await put('a', '1');
    await put('b', '1');
    const { informer } = await follow();
    expect(names(informer.indexed('1'))).toEqual(['a', 'b']);

    await put('a', '2');
    await admin.delete(configMaps, ref('b'));
    await eventually(() => expect(informer.indexed('1')).toEqual([]));
    expect([names(informer.all()), names(informer.indexed('2'))]).toEqual([['a'], ['a']]);
  });

  test('catches up after a cut connection, from where it was', async () => {
    await put('a', '1');
    const { informer, changes } = await follow();
    const { resourceVersion } = (await put('b', '1')).metadata;
    await eventually(() => expect(changes).toContain('b=1'));
    proxy.cut();
    proxy.requests.length = 0;
    await put('a', '2');
    await admin.delete(configMaps, ref('b'));
    proxy.mend();

    await eventually(() => expect(changes).toEqual(['a=1', 'b=1', 'a=2', 'b=deleted']));
    expect(names(informer.all())).toEqual(['a']);
    expect(Number(proxy.requests[0]!.query.get('resourceVersion'))).toBeGreaterThanOrEqual(+resourceVersion!);
  });

  test('lists again when its watch has expired, and tells only what changed meanwhile', async () => {
    for (const name of ['changed', 'deleted', 'same']) await put(name, '1');
    const { informer, changes } = await follow();
    proxy.cut();
    changes.length = 0;
    await put('changed', '2');
    await admin.delete(configMaps, ref('deleted'));
    await put('new', '1');
    await historyExpires();
    proxy.mend();

    await eventually(() => expect(changes).toEqual(['changed=2', 'new=1', 'deleted=deleted']));
    expect(proxy.lists().length).toBeGreaterThan(1);
    await put('later');
    await eventually(() => expect(names(informer.all())).toEqual(['changed', 'later', 'new', 'same']));
  });

  test('never goes back before a write that it remembers', async () => {
    await put('a', '1');
    const { informer, changes } = await follow();
    proxy.cut();
    const older = await put('a', '2');
    await admin.delete(configMaps, ref('a'));
    informer.remember(await put('a', '3'));
    informer.remember(older);
    await put('marker');
    proxy.mend();

    await eventually(() => expect(changes).toContain('marker='));
    expect(changes).toEqual(['a=1', 'a=3', 'marker=']);
  });

  test('does not revive a deleted object for a write whose answer came late', async () => {
    const { informer, changes } = await follow();
    const written = await put('a');
    await eventually(() => expect(changes).toContain('a='));
    await admin.delete(configMaps, ref('a'));
    await eventually(() => expect(changes).toContain('a=deleted'));
    informer.remember(written);
    expect(informer.all()).toEqual([]);
  });

  test('sorts out the writes that it remembers during a list', async () => {
    const deleted = await put('deleted');
    await admin.delete(configMaps, ref('deleted'));
    const informer = new Informer(configMaps, { namespace });
    proxy.beforeAnswer = async ({ query }) => {
      if (!query.has('limit')) return;
      informer.remember(deleted);
      informer.remember(await put('newer'));
    };
    await informer.start({ client, clock: systemClock, log, signal });
    expect(names(informer.all())).toEqual(['newer']);
  });
});

describe('references', () => {
  const putSecret = (name: string, password: string) =>
    admin.apply(secrets, { metadata: ref(name), data: secretData({ password }) });
  async function startReferences() {
    const runtime = newRuntime();
    const woken: string[] = [];
    const references = new References(runtime, secrets, (reader) => woken.push(reader));
    await runtime.start();
    const read = async (reader: string, name: string) =>
      secretValue(await references.read(reader, ref(name)), 'password');
    return { references, woken, read };
  }

  test('wake a reader when its object appears, changes and goes', async () => {
    const { woken, read } = await startReferences();
    expect(await read('reader', 'login')).toBeUndefined();
    for (const [index, password] of ['one', 'two', undefined].entries()) {
      await (password ? putSecret('login', password) : admin.delete(secrets, ref('login')));
      await eventually(() => expect(woken).toHaveLength(index + 1));
      expect(await read('reader', 'login')).toBe(password);
    }
  });

  test('fetch an object once for all readers, and let go of it with the last', async () => {
    await putSecret('login', 'one');
    const { references, read } = await startReferences();
    const fetches = () => proxy.requests.filter(({ query }) => query.size === 0).length;
    expect([await read('a', 'login'), await read('b', 'login'), fetches()]).toEqual(['one', 'one', 1]);
    references.forget('a');
    expect([await read('b', 'login'), fetches()]).toEqual(['one', 1]);
    references.forget('b');
    expect([await read('c', 'login'), fetches()]).toEqual(['one', 2]);
  });

  test('wake no reader that is forgotten, or that reads something else', async () => {
    const { references, woken, read } = await startReferences();
    await Promise.all([read('forgotten', 'login'), read('elsewhere', 'other'), read('reader', 'login')]);
    references.forget('forgotten');
    await putSecret('login', 'one');
    await eventually(() => expect(woken).toEqual(['reader']));
  });

  test('read our own write before the watch has brought it', async () => {
    proxy.intercept = ({ query }) => query.has('watch');
    const { references, read } = await startReferences();
    references.remember(await putSecret('login', 'one'));
    expect(await read('reader', 'login')).toBe('one');
  });
});

test('controllers share a cache of a whole collection, and one of its metadata', () => {
  const runtime = newRuntime();
  const [whole, metadata] = [runtime.informer(secrets), runtime.informer(secrets, { metadataOnly: true })];
  expect(runtime.informer(secrets)).toBe(whole);
  expect(runtime.informer(secrets, { metadataOnly: true })).toBe(metadata);
  expect(metadata).not.toBe(whole);
  expect(runtime.informer(configMaps, { metadataOnly: true })).not.toBe(metadata);
  expect(runtime.informer(secrets, { namespace, metadataOnly: true })).not.toBe(metadata);
});
