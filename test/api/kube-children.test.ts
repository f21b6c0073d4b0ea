import { describe, expect, test } from 'vitest';
import { Children, NameTakenError } from '../../src/kube/children.ts';
import { configMaps, deployments, secrets } from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { admin, namespace, newRuntime, proxy, put, ref, stored } from './kube-fixture.ts';

describe('children', () => {
  const newOwner = (name = 'owner') => admin.create(secrets, { metadata: ref(name) });
  const child = (name: string, data: Record<string, string> = { a: '1' }) => ({
    metadata: { name, labels: { test: namespace } },
    data,
  });
  async function startChildren() {
    const runtime = newRuntime();
    const resources = [configMaps, deployments];
    const children = new Children(runtime, { resources, labelSelector: `test=${namespace}` });
    await runtime.start();
    return children;
  }

  test('are written once, whatever the server adds or respells, and not again after a restart', async () => {
    const owner = await newOwner();
    const { metadata } = child('web');
    const resources = { requests: { cpu: '0.5', memory: '1024Mi' } };
    const containers = [{ name: 'web', image: 'web', args: [], env: [{ name: 'A', value: '' }], resources }];
    const template = { metadata: { labels: metadata.labels }, spec: { containers } };
    const web = { metadata, spec: { selector: { matchLabels: metadata.labels }, template } };

    const children = await startChildren();
    const made = await children.apply(owner, deployments, web);
    await children.apply(owner, deployments, web);
    await (await startChildren()).apply(owner, deployments, web);
    expect(made.metadata.ownerReferences).toMatchObject([{ uid: owner.metadata.uid, controller: true }]);
    expect(proxy.writes()).toHaveLength(1);
  });

  test('lose an edit by hand, and keep what others added', async () => {
    const [owner, children] = [await newOwner(), await startChildren()];
    await children.apply(owner, configMaps, child('settings'));
    await admin.patch(configMaps, ref('settings'), { data: { a: 'edited', theirs: 'kept' } });
    await eventually(() => expect(children.get(owner, configMaps, 'settings')?.data?.a).toBe('edited'));
    await children.apply(owner, configMaps, child('settings'));
    expect((await admin.get(configMaps, ref('settings')))?.data).toEqual({ a: '1', theirs: 'kept' });
  });

  test.each([
    ['deleted', () => admin.delete(configMaps, ref('settings'))],
    ['unlabelled', () => admin.patch(configMaps, ref('settings'), { metadata: { labels: null } })],
  ])('come back when %s by hand', async (_, lose) => {
    const [owner, children] = [await newOwner(), await startChildren()];
    await children.apply(owner, configMaps, child('settings'));
    await lose();
    await eventually(() => expect(children.of(owner, configMaps)).toEqual([]));
    await children.apply(owner, configMaps, child('settings'));
    expect(await admin.get(configMaps, ref('settings'))).toMatchObject(child('settings'));
  });

  test('lose a field that is no longer desired', async () => {
    const [owner, children] = [await newOwner(), await startChildren()];
    await children.apply(owner, configMaps, child('settings', { a: '1', b: '2' }));
    await children.apply(owner, configMaps, child('settings', { a: '1' }));
    expect((await admin.get(configMaps, ref('settings')))?.data).toEqual({ a: '1' });
  });

  test("are pruned when unwanted, but not another owner's, nor a namesake that the cache has missed", async () => {
    const [owner, other, children] = [await newOwner(), await newOwner('other'), await startChildren()];
    for (const name of ['wanted', 'unwanted', 'namesake'])
      await children.apply(owner, configMaps, child(name));
    await children.apply(other, configMaps, child('others'));
    proxy.cut();
    proxy.intercept = ({ method }, response) => method === 'GET' && response.destroy();
    await admin.delete(configMaps, ref('namesake'));
    await put('namesake');

    await children.prune(owner, ({ metadata }) => metadata.name !== 'wanted');
    expect(await stored()).toEqual(['namesake', 'others', 'wanted']);
  });

  test("never take a stranger's object, or another owner's", async () => {
    const [owner, other, children] = [await newOwner(), await newOwner('other'), await startChildren()];
    for (const taken of [await put('strangers'), await children.apply(other, configMaps, child('others'))]) {
      const { name } = taken.metadata;
      await expect(children.apply(owner, configMaps, child(name))).rejects.toThrow(NameTakenError);
      expect(await admin.get(configMaps, ref(name))).toEqual(taken);
    }
  });

  test('wait for those of an earlier owner of the same name to go', async () => {
    const [earlier, children] = [await newOwner(), await startChildren()];
    await children.apply(earlier, configMaps, child('settings'));
    await admin.delete(secrets, earlier.metadata);
    const applying = children.apply(await newOwner(), configMaps, child('settings'));
    await expect(applying).rejects.toThrow('still being deleted');
  });
});
