import { describe, expect, test } from 'vitest';
import { QueueClient } from '../../src/client/index.ts';
import { linkApi } from '../../src/server/operator-api.ts';
import { openApiDocument } from '../../src/server/openapi.ts';
import { answer, may, named, newQueue, parts, taskWithFiles, url, user } from './rest-fixture.ts';

describe('access', () => {
  test('with no token or a false one, nothing is read or parsed', async () => {
    const { namespace } = await newQueue();
    for (const token of [undefined, 'false']) {
      const stranger = new QueueClient({ url, token, namespace });
      await expect(stranger.tasks.list()).rejects.toMatchObject({ status: 401 });
      await expect(stranger.tasks.create({ nonsense: true })).rejects.toMatchObject({ status: 401 });
    }
  });

  test('rights are checked before a body is read', async () => {
    const { namespace } = await newQueue();
    const { token } = await user(namespace, { resources: ['tasks'], verbs: ['get'] });
    for (const [method, path] of [
      ['POST', 'tasks'],
      ['PATCH', 'tasks/one'],
    ]) {
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/yaml' };
      const response = await fetch(`${url}/api/v1/namespaces/${namespace}/${path}`, {
        method,
        headers,
        body: 'a: *b',
      });
      expect(response.status).toBe(403);
    }
  });

  test('a caller has exactly their Kubernetes rights', async () => {
    const owner = await newQueue();
    await taskWithFiles(owner, 'open', { '1/main.log': 'hello' });
    await taskWithFiles(owner, 'private', { '1/main.log': 'secret' });
    const reader = await user(owner.namespace, {
      resources: ['tasks'],
      verbs: ['get'],
      resourceNames: ['open'],
    });
    expect(await (await reader.tasks.attachment('open', 'main.log')).text()).toBe('hello');
    expect(await (await reader.tasks.logs('open')).text()).toBe('hello');

    const outsider = new QueueClient({ url, token: (await newQueue()).token, namespace: owner.namespace });
    const forbidden = [
      ...['get', 'report', 'logs', 'attachments', 'tarball'].map(
        (verb) => () => reader.tasks[verb]('private'),
      ),
      ...['submit', 'cancel', 'delete', 'wait'].map((verb) => () => reader.tasks[verb]('open')),
      () => reader.tasks.attachment('private', 'main.log'),
      () => reader.tasks.update('open', { spec: { priority: 1 } }),
      () => reader.tasks.create(named('new')),
      () => reader.tasks.list(),
      () => reader.counts(),
      () => reader.groups.list(),
      () => reader.addons.list(),
      () => reader.kinds.get('analyze'),
      () => outsider.tasks.attachment('open', 'main.log'),
    ];
    for (const call of forbidden) await expect(call(), String(call)).rejects.toMatchObject({ status: 403 });
  });

  test('on every route, a viewer changes nothing and another namespace’s admin gets nothing', async () => {
    const owner = await newQueue();
    await taskWithFiles(owner, 'theirs', { '1/main.log': 'hello' });
    await owner.groups.create({
      metadata: { name: 'theirs' },
      spec: { tasks: [{ name: 'a', spec: { kind: 'analyze' } }] },
    });
    const viewer = await user(owner.namespace, { resources: ['*'], verbs: ['get', 'list', 'watch'] });
    const stranger = await newQueue();
    const stored = async () => [await owner.tasks.get('theirs'), await owner.groups.get('theirs')];
    const before = await stored();

    const routes = Object.entries(openApiDocument().paths)
      .filter(([path]) => path.includes('/namespaces/'))
      .flatMap(([path, operations]) => Object.keys(operations).map((method) => [method.toUpperCase(), path]));
    expect(routes.length).toBeGreaterThan(20);
    for (const [method, path] of routes) {
      const spec = path.includes('group') ? before[1].spec : { kind: 'analyze' };
      const change = method === 'PATCH' ? { spec: { hold: true } } : { metadata: { name: 'theirs' }, spec };
      for (const { token } of method === 'GET' ? [stranger] : [stranger, viewer]) {
        const response = await fetch(
          url + path.replace('{namespace}', owner.namespace).replaceAll(/\{\w+\}/g, 'theirs'),
          {
            method,
            headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
            ...(method !== 'GET' && { body: JSON.stringify(change) }),
          },
        );
        expect(response.status, `${method} ${path}: ${await response.text()}`).toBe(403);
      }
    }
    expect(await stored()).toEqual(before);
  });

  test('who may only create tasks can, and learns nothing of the kinds', async () => {
    const creator = await user((await newQueue()).namespace, { resources: ['tasks'], verbs: ['create'] });
    for (const kind of ['analyze', 'unknown'])
      expect((await creator.tasks.create({ spec: { kind } })).spec.kind).toBe(kind);
  });

  test('a link opens one task’s files, and its port serves nothing else', async () => {
    const queue = await newQueue();
    const { status } = await taskWithFiles(queue, 'one', { '1/main.log': 'first' });
    await taskWithFiles(queue, 'two', { '1/main.log': 'second' });
    const links = linkApi(parts);
    const open = (name, key) => links.request(`/api/v1/links/${queue.namespace}/${name}/${key}/main.log`);
    expect(await (await open('one', status.attachmentKey)).text()).toBe('first');
    const wrong = await answer(open('two', status.attachmentKey));
    expect(wrong.status).toBe(404);
    expect(await answer(open('absent', status.attachmentKey))).toEqual(wrong);
    const headers = { authorization: `Bearer ${queue.token}` };
    expect((await links.request(`/api/v1/namespaces/${queue.namespace}/tasks`, { headers })).status).toBe(
      404,
    );

    const proxy = { namespace: 'plenum-system', resource: 'services', subresource: 'proxy', verb: 'get' };
    expect(await may(queue.token, { ...proxy, name: 'plenum-attachments' })).toBe(true);
    expect(await may(queue.token, { ...proxy, name: 'plenum-attachments', verb: 'create' })).toBe(false);
    expect(await may(queue.token, { ...proxy, name: 'plenum:http' })).toBe(false);
  });
});
