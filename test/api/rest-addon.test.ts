import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { currentTask } from '../../src/client/addon.ts';
import { QueueClient } from '../../src/client/index.ts';
import { pods, serviceAccounts } from '../../src/kube/resources.ts';
import { packagePath } from '../../src/package-root.ts';
import { addonAnnotation, podName, tokenAudience } from '../../src/tasks/addon-contract.ts';
import {
  admin,
  answer,
  container,
  named,
  newQueue,
  refusal,
  scratch,
  setStatus,
  url,
} from './rest-fixture.ts';

describe('a running addon', () => {
  const resolved = {
    name: 'analyzer',
    metadata: {},
    extensions: [{ name: 'java', metadata: { address: 'localhost:8000' } }],
  };

  async function tokenFor({ metadata }, spec) {
    const path = `/api/v1/namespaces/${metadata.namespace}/serviceaccounts/runner/token`;
    return (await admin.request({ method: 'POST', path, body: { spec } })).status.token;
  }

  /** Does what the queue and the kubelet do to start an attempt. */
  async function start(task, attempt = 1, { recorded = true } = {}) {
    const { namespace, name } = task.metadata;
    await admin.apply(serviceAccounts, { metadata: { namespace, name: 'runner' } });
    const pod = await admin.create(pods, {
      metadata: {
        namespace,
        name: podName(task, attempt),
        labels: { 'plenum.dev/task': name },
        annotations: { [addonAnnotation]: JSON.stringify(resolved) },
      },
      spec: { serviceAccountName: 'runner', containers: [{ name: 'main', ...container }] },
    });
    const record = () => setStatus(task, { state: 'Running', attempts: attempt, pod: pod.metadata.name });
    if (recorded) await record();
    const boundObjectRef = { apiVersion: 'v1', kind: 'Pod', name: pod.metadata.name };
    const token = await tokenFor(task, { audiences: [tokenAudience], boundObjectRef });
    const file = join(scratch, pod.metadata.name);
    await writeFile(file, token);
    const env = { PLENUM_API_URL: url, PLENUM_TOKEN_FILE: file };
    return { pod, token, boundObjectRef, record, env, connect: () => currentTask(env) };
  }

  const ask = (token) =>
    answer(fetch(`${url}/api/v1/addon/task`, { headers: { authorization: `Bearer ${token}` } }));

  async function running(queue, name, spec = { subject: 'shop' }) {
    const task = await queue.tasks.create(named(name, spec));
    const attempt = await start(task);
    return { task, ...attempt, addon: await attempt.connect() };
  }

  test('learns its task, with merged data, its subject and its extensions', async () => {
    const { addon } = await running(await newQueue(), 'job', {
      subject: 'shop',
      data: { rules: { tabs: false } },
    });
    expect(addon).toMatchObject({
      name: 'job',
      kind: 'analyze',
      attempt: 1,
      data: { depth: 1, rules: { strict: true, tabs: false } },
      subject: { name: 'shop', tags: ['Team=Web'], data: { path: '/src' } },
      addon: resolved,
    });
  });

  test('reports at once from many places, and loses no line and none of the status', async () => {
    const queue = await newQueue();
    const { addon, task } = await running(queue, 'job');
    const lines = Array.from({ length: 12 }, (_, index) => `step ${index}`);
    await addon.result({ draft: true });
    await Promise.all([
      ...lines.map((line) => addon.activity(line)),
      addon.progress(3, 4),
      addon.error('e'.repeat(5000)),
      addon.result({ answer: null }),
      setStatus(task, { priority: 9 }),
    ]);
    const { activity, ...rest } = await queue.tasks.report('job');
    expect(activity.toSorted()).toEqual(lines.toSorted());
    expect(rest).toEqual({
      completed: 3,
      total: 4,
      errors: [`${'e'.repeat(1023)}…`],
      result: { answer: null },
    });
    expect((await queue.tasks.get('job')).status).toMatchObject({ state: 'Running', priority: 9 });

    const hundred = Array.from({ length: 100 }, (_, index) => `line ${index}`);
    expect((await addon.report({ activity: hundred })).activity).toEqual(hundred);
    await expect(addon.result({ text: 'x'.repeat(2 ** 17) })).rejects.toMatchObject(
      refusal(422, /result is \d+ bytes/),
    );
    await expect(addon.report({ state: 'Succeeded' })).rejects.toMatchObject(refusal(422, /state/));
  });

  test('tags its subject while another task does', async () => {
    const queue = await newQueue();
    const both = [(await running(queue, 'a')).addon, (await running(queue, 'b')).addon];
    const tags = 'abcdefgh'.split('').map((letter) => `Language=${letter}`);
    await Promise.all(tags.map((tag, index) => both[index % 2].tag({ add: [tag] })));
    expect((await queue.subjects.get('shop')).status.tags.toSorted()).toEqual(tags);
    expect(await both[0].tag({ remove: [...tags, 'Team=Web'], add: ['Done'] })).toEqual(['Team=Web', 'Done']);
    const tooMany = Array.from({ length: 256 }, (_, index) => `N=${index}`);
    await expect(both[0].tag({ add: tooMany })).rejects.toMatchObject(refusal(422, /limit is 256/));
    await expect((await running(queue, 'c', {})).addon.tag({ add: ['X'] })).rejects.toMatchObject({
      reason: 'NoSubject',
    });
  });

  test('uploads files, but not over the logs, too large or in part', async () => {
    const queue = await newQueue();
    const { addon, token } = await running(queue, 'job');
    const big = randomBytes(3e6);
    await writeFile(join(scratch, 'big.bin'), big);
    expect(await addon.attachFile(join(scratch, 'big.bin'))).toEqual({ name: 'big.bin', size: 3e6 });
    await addon.attach('empty', '');
    for (const name of ['main.log', '../up'])
      await expect(addon.attach(name, Buffer.alloc(2e7))).rejects.toMatchObject({ status: 422 });

    const begin = (length) => {
      const headers = { authorization: `Bearer ${token}`, ...(length && { 'content-length': length }) };
      return httpRequest(`${url}/api/v1/addon/files/big.bin`, { method: 'PUT', headers }).on(
        'error',
        () => undefined,
      );
    };
    for (const [length, status] of [
      [2 ** 30 + 1, 413],
      [undefined, 411],
    ]) {
      const request = begin(length);
      request.write('x');
      expect((await once(request, 'response'))[0].statusCode).toBe(status);
      request.destroy();
    }
    // More than the sockets hold, so the write ends only once the server is passing it on.
    const partial = begin(4e7);
    await new Promise((resolve) => partial.write(Buffer.alloc(2e7), resolve));
    partial.destroy();

    expect(await queue.tasks.attachments('job')).toEqual([
      { name: 'big.bin', size: 3e6 },
      { name: 'empty', size: 0 },
    ]);
    expect(
      big.equals(Buffer.from(await (await queue.tasks.attachment('job', 'big.bin')).arrayBuffer())),
    ).toBe(true);
  });

  test('can be a shell script, as the manual shows', async () => {
    const queue = await newQueue();
    const { env } = await running(queue, 'job');
    const [, script] = /```sh\n(plenum\(\) [^`]*)```/.exec(
      await readFile(packagePath('docs/addons.md'), 'utf8'),
    );
    await writeFile(join(scratch, 'findings.json'), '[]');
    await promisify(execFile)('sh', ['-ec', script], {
      cwd: scratch,
      env: { PATH: process.env.PATH, ...env },
    });
    expect(await queue.tasks.report('job')).toMatchObject({
      total: 2,
      completed: 2,
      result: { findings: 3 },
    });
    expect((await queue.subjects.get('shop')).status.tags).toEqual(['Language=Java']);
    expect(await queue.tasks.attachments('job')).toEqual([{ name: 'findings.json', size: 2 }]);
  });

  test('has a token that is good for its own attempt alone', async () => {
    const queue = await newQueue();
    const { task, token, boundObjectRef } = await running(queue, 'job');
    const { namespace } = queue;
    await expect(new QueueClient({ url, token, namespace }).tasks.get('job')).rejects.toMatchObject({
      status: 401,
    });
    const others = [
      queue.token,
      await tokenFor(task, { boundObjectRef }),
      await tokenFor(task, { audiences: [tokenAudience] }),
    ];
    for (const other of others) expect((await ask(other)).status).toBe(401);

    const second = await start(task, 2, { recorded: false });
    expect((await ask(second.token)).status).toBe(503);
    const connecting = second.connect();
    await second.record();
    expect((await connecting).attempt).toBe(2);
    expect((await ask(token)).status).toBe(403);

    await setStatus(task, { state: 'Canceled' });
    expect((await ask(second.token)).status).toBe(403);
    await admin.delete(pods, second.pod.metadata);
    expect((await ask(second.token)).status).toBe(401);
  });
});
