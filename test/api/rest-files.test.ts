import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { linkApi } from '../../src/server/operator-api.ts';
import { openAttachments } from '../../src/tasks/attachments.ts';
import {
  answer,
  logged,
  newQueue,
  parts,
  plane,
  refusal,
  setStatus,
  store,
  taskWithFiles,
} from './rest-fixture.ts';

describe('attachments', () => {
  test('no file is served as a page', async () => {
    const queue = await newQueue();
    const page = '<html><script>alert(1)</script>';
    await taskWithFiles(queue, 'pages', { 'a.html': page, 'a.svg': page, '1/main.log': page });
    const types = {
      'a.html': 'application/octet-stream',
      'a.svg': 'application/octet-stream',
      'main.log': 'text/plain; charset=utf-8',
    };
    for (const [file, type] of Object.entries(types)) {
      const response = await queue.tasks.attachment('pages', file);
      expect(Object.fromEntries(response.headers)).toMatchObject({
        'content-type': type,
        'x-content-type-options': 'nosniff',
        'content-security-policy': expect.stringContaining('sandbox'),
      });
      expect(await response.text()).toBe(page);
    }
  });

  test('a tarball holds all files or the chosen ones, and a missing one is a 404', async () => {
    const queue = await newQueue();
    const big = randomBytes(3e6);
    const task = await taskWithFiles(queue, 'many', { 'big.bin': big, empty: '', '1/main.log': 'out' });
    const tar = async (options, ...args) =>
      execFileSync('tar', args, {
        input: Buffer.from(await (await queue.tasks.tarball('many', options)).arrayBuffer()),
        maxBuffer: 1e7,
      });
    expect(String(await tar({}, '-tz'))).toBe('many/big.bin\nmany/empty\nmany/main.log\n');
    expect((await tar({ files: ['big.bin'] }, '-xzO')).equals(big)).toBe(true);
    await expect(queue.tasks.tarball('many', { files: ['main.log', 'gone'] })).rejects.toMatchObject(
      refusal(404, /"gone"/),
    );
    await expect(queue.tasks.attachment('many', 'gone')).rejects.toMatchObject({ status: 404 });
    await expect(queue.tasks.attachment('many', '../x')).rejects.toMatchObject({ status: 422 });
    await setStatus(task, { attached: [{ name: 'lost.txt', size: 1 }] });
    await expect(queue.tasks.tarball('many')).rejects.toMatchObject(refusal(404, /"lost.txt"/));
  });

  test('a download that is abandoned midway leaves the server well', async () => {
    const queue = await newQueue();
    await taskWithFiles(queue, 'large', { 'big.bin': randomBytes(2e7) });
    for (const path of ['/attachments/big.bin', '/attachments.tar.gz', '/watch']) {
      const reader = (await queue.send(`/tasks/large${path}`)).body.getReader();
      await reader.read();
      await reader.cancel();
      expect((await queue.send(`/tasks/large${path}`, { method: 'HEAD' })).status).toBe(200);
    }
    expect(await queue.tasks.attachments('large')).toEqual([{ name: 'big.bin', size: 2e7 }]);
  });

  test('each attempt’s log is its own', async () => {
    const queue = await newQueue();
    const task = await taskWithFiles(queue, 'retried', {
      '1/main.log': 'one',
      '2/main.log': 'two',
      '2/java.log': 'side',
    });
    const log = async (options) => (await queue.tasks.logs('retried', options)).text();
    await setStatus(task, { attempts: 2 });
    expect([await log(), await log({ attempt: 1 }), await log({ container: 'java' })]).toEqual([
      'two',
      'one',
      'side',
    ]);
    await expect(log({ attempt: 3 })).rejects.toMatchObject(refusal(404, /number 2/));
    await setStatus(task, { attempts: 3 });
    await expect(log()).rejects.toMatchObject(refusal(404, /Attempt 3 .* left no log/));
    expect(await log({ attempt: 2 })).toBe('two');
  });
});

test('a store that fails is a 503 with the cause, and the link’s key stays out of the log', async () => {
  const queue = await newQueue();
  const { attachmentKey } = (await taskWithFiles(queue, 'job', {})).status;
  const objectStore = { endpointUrl: store.endpointUrl, secretName: 'absent' };
  const links = linkApi({
    ...parts,
    attachments: openAttachments(parts.client, { ...plane.settings, objectStore }),
  });
  const sent = links.request(`/api/v1/links/${queue.namespace}/job/${attachmentKey}`);
  expect(await answer(sent)).toMatchObject(refusal(503, /no admin key/));
  expect(logged.at(-1)).toContain('no admin key');
  expect(logged.join('')).not.toContain(attachmentKey);
});
