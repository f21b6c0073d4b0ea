import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { taskGroups } from '../../src/api/tasks/group.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import { namespaces, pods } from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { localCluster } from '../support/local-cluster.ts';

let client;
let namespace;

beforeAll(async () => {
  const cluster = await localCluster();
  client = cluster.client;
  namespace = await cluster.createNamespace('groups');
});

afterAll(() => client.delete(namespaces, { name: namespace }));

const eventuallySettles = { seconds: 180, intervalMs: 300 };
const image = 'plenum.local/toolbox';
const running = (name, script) => ({ name, spec: { container: { image, command: ['sh', '-c', script] } } });

const create = (name, spec) => client.create(taskGroups, { metadata: { namespace, name }, spec });
const edit = (name, spec) => client.patch(taskGroups, { namespace, name }, { spec });
const membersOf = (name) => client.list(tasks, { namespace, labelSelector: `plenum.dev/group=${name}` });
const reaches = (name, shape) =>
  eventually(async () => {
    const { status } = await client.get(taskGroups, { namespace, name });
    expect(status).toMatchObject(shape);
    return status;
  }, eventuallySettles);

describe.concurrent('on real pods', () => {
  test('a pipeline runs in order, and a failure keeps the rest from running', async () => {
    await create('line', {
      mode: 'pipeline',
      tasks: [running('a', 'true'), running('b', 'exit 3'), running('c', 'true')],
    });
    const status = await reaches('line', { state: 'Failed' });
    expect(status.counts).toEqual({ Succeeded: 1, Failed: 1, Canceled: 1 });
    expect(status.message).toMatch(/The first is b: .*3/);
    const [a, b, c] = await membersOf('line');
    expect(Date.parse(b.metadata.creationTimestamp)).toBeGreaterThanOrEqual(Date.parse(a.status.finishedAt));
    expect(c.status.pod).toBeUndefined();
  });

  test('a held batch runs with its defaults once submitted, and its TTL takes the members too', async () => {
    const check = 'test "$GREETING" = hello';
    await create('batch', {
      hold: true,
      defaults: { container: { image, env: [{ name: 'GREETING', value: 'hello' }] } },
      tasks: [running('a', check), running('b', check)],
    });
    await reaches('batch', { state: 'Created' });
    await edit('batch', { hold: false });
    await reaches('batch', { state: 'Succeeded', counts: { Succeeded: 2 } });
    await edit('batch', { ttl: { succeeded: '1s' } });
    await eventually(async () => expect(await membersOf('batch')).toEqual([]), eventuallySettles);
    expect(await client.get(taskGroups, { namespace, name: 'batch' })).toBeUndefined();
  });

  test('a cancel stops the member that runs', async () => {
    await create('stopped', { tasks: [running('a', 'trap exit TERM; sleep 600 & wait')] });
    await reaches('stopped', { state: 'Running' });
    await edit('stopped', { cancel: true });
    await reaches('stopped', { state: 'Canceled', counts: { Canceled: 1 } });
    const labelSelector = 'plenum.dev/task=stopped-a';
    await eventually(
      async () => expect(await client.list(pods, { namespace, labelSelector })).toEqual([]),
      eventuallySettles,
    );
  });
});
