import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { tasks } from '../../src/api/tasks/task.ts';
import { secretData } from '../../src/kube/objects.ts';
import { pods, secrets } from '../../src/kube/resources.ts';
import { openAttachments, opensAttachments, uploadNameProblem } from '../../src/tasks/attachments.ts';
import { startTaskQueue } from '../../src/tasks/queue.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { eventually } from '../support/eventually.ts';
import { startSeaweedFs } from '../support/seaweedfs.ts';
import { kubeletFor, queueIn } from '../support/tasks.ts';
import { unplaced } from '../support/unplaced.ts';

let plane, store, operator, files, queue, kubelet;

const startOperator = () =>
  plane.runControllers((runtime, settings) => startTaskQueue(runtime, { settings, placement: unplaced }));
const filesStored = (reason) => ({ conditions: [{ type: 'Ready' }, { type: 'FilesStored', reason }] });

beforeAll(async () => {
  store = await startSeaweedFs();
  const values = ['bundled.enabled=false', `endpointUrl=${store.endpointUrl}`, 'secretName=store'];
  plane = await startControlPlane({ values: values.map((value) => `objectStore.${value}`) });
  const { accessKeyId, secretAccessKey } = store.credentials;
  await plane.client.create(secrets, {
    metadata: { namespace: 'plenum-system', name: 'store' },
    data: secretData({ 'access-key-id': accessKeyId, 'secret-access-key': secretAccessKey }),
  });
  files = openAttachments(plane.client, plane.settings);
  await eventually(() => files.put('left-behind', 'a.txt', Buffer.from('a')));
  const namespace = await plane.createNamespace('files');
  [queue, kubelet] = [queueIn(plane.client, namespace), kubeletFor(plane.client, namespace)];
  operator = await startOperator();
});

afterAll(async () => {
  await operator?.stop();
  await Promise.all([plane?.stop(), store?.stop()]);
});

test('the files of a task that was deleted while the operator was down are removed', async () => {
  await eventually(async () => expect(await files.owners()).not.toContain('left-behind'));
});

test('uploads and pod.yaml are listed when the task ends, and go when it is deleted', async () => {
  const { metadata } = await queue.task('a');
  await kubelet.podOf('a');
  await files.put(metadata.uid, 'report.txt', Buffer.from('fine'));
  await kubelet.exit('a');
  const task = await queue.until('a', { state: 'Succeeded' });
  expect(task.status.attached).toMatchObject([{ name: 'pod.yaml' }, { name: 'report.txt', size: 4 }]);
  // There is no kubelet to ask.
  expect(task.status).toMatchObject(filesStored('LogLost'));
  expect([task.status.attachmentKey, 'x'.repeat(32), ''].map((key) => opensAttachments(task, key))).toEqual([
    true,
    false,
    false,
  ]);

  await plane.client.delete(tasks, metadata);
  await eventually(async () => expect(await files.list(metadata.uid)).toEqual([]));
});

test('the latest attempt has the plain names, and no upload can replace or hide a log', async () => {
  for (const attempt of [1, 9, 10])
    await files.putForAttempt('uid', attempt, 'side.log', Buffer.from(`${attempt}`));
  await files.put('uid', 'side.log', Buffer.from('mine'));
  const read = async ({ name }) => [name, await text((await files.get('uid', name)).stream)];
  expect(Object.fromEntries(await Promise.all((await files.list('uid')).map(read)))).toEqual({
    'side.log': '10',
    'attempt-1.side.log': '1',
    'attempt-9.side.log': '9',
    'uploaded.side.log': 'mine',
  });
  for (const name of ['main.log', 'attempt-1.x', '../x', 'a/b', ''])
    expect(uploadNameProblem(name)).toBeDefined();
});

test('a store that hangs holds up no cancel, deletion or other task, and gets the files later', async () => {
  await kubelet.limitPods(1);
  for (const name of ['first', 'second', 'third']) await queue.task(name);
  await kubelet.run('first');
  process.kill(store.pid(), 'SIGSTOP');
  try {
    await kubelet.exit('first');
    await queue.until('second', { state: 'Pending' });
    await queue.edit('second', { cancel: true });
    const { metadata } = await queue.until('second', { state: 'Canceled' });
    await plane.client.delete(tasks, metadata);
    await eventually(async () => expect(await queue.pods()).toHaveLength(1));
    await kubelet.recount();
    await queue.until('third', { state: 'Pending' });
    await queue.until('first', { state: 'Succeeded', filesPending: true, ...filesStored('Storing') });
    await operator.stop();
    // As 0.1.0 would have left it, with only the condition to say that files are pending.
    await plane.client.patch(
      tasks,
      (await queue.get('first')).metadata,
      { status: { filesPending: null } },
      'status',
    );
    operator = await startOperator();
  } finally {
    process.kill(store.pid(), 'SIGCONT');
  }
  await queue.until('first', { filesPending: false, attached: [{ name: 'pod.yaml' }] });
  await eventually(async () => expect(await queue.pods()).toHaveLength(1));
});

test('nor does it hold a pod that someone deletes', async () => {
  await kubelet.exit('third');
  await eventually(async () => expect(await queue.pods()).toEqual([]));
  await kubelet.recount();
  await queue.task('fourth');
  await kubelet.run('fourth');
  process.kill(store.pid(), 'SIGSTOP');
  try {
    await kubelet.exit('fourth');
    await queue.until('fourth', { state: 'Succeeded', filesPending: true, ...filesStored('Storing') });
    const [{ metadata }] = await queue.pods();
    await plane.client.delete(pods, metadata);
    await eventually(async () => expect(await queue.pods()).toEqual([]), { seconds: 20 });
  } finally {
    process.kill(store.pid(), 'SIGCONT');
  }
  await queue.until('fourth', { filesPending: false, attached: [{ name: 'pod.yaml' }] });
});
