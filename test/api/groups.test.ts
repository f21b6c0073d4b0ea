import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { taskGroups } from '../../src/api/tasks/group.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import { findCondition } from '../../src/kube/conditions.ts';
import { events } from '../../src/kube/resources.ts';
import { startTaskGroups } from '../../src/tasks/groups/controller.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { eventually } from '../support/eventually.ts';

// The queue doesn't run here: each test ends the members itself. test/e2e/groups.test.ts has them run.

let plane;
let controllers;

const run = () =>
  plane.runControllers((runtime) =>
    startTaskGroups(runtime, { groups: runtime.informer(taskGroups), tasks: runtime.informer(tasks) }),
  );

beforeAll(async () => {
  plane = await startControlPlane();
  controllers = await run();
});

afterAll(async () => {
  await controllers?.stop();
  await plane?.stop();
});

const named = (...names) => names.map((name) => ({ name }));

/** The group `g`, in a namespace of its own. */
async function newGroup(spec, { strangers = [] } = {}) {
  const { client } = plane;
  const namespace = await plane.createNamespace('group');
  const ref = { namespace, name: 'g' };
  const refOf = (member) => ({ namespace, name: `g-${member}` });
  for (const member of strangers)
    await client.create(tasks, { metadata: refOf(member), spec: { kind: 'theirs' } });
  await client.create(taskGroups, { metadata: ref, spec: { defaults: { kind: 'work' }, ...spec } });

  const member = (name, shape = {}) =>
    eventually(async () => {
      const task = await client.get(tasks, refOf(name));
      expect(task).toMatchObject({ kind: 'Task', ...shape });
      return task;
    });
  return {
    ref,
    refOf,
    member,
    edit: (change) => client.patch(taskGroups, ref, { spec: change }),
    taskNames: async () => (await client.list(tasks, { namespace })).map(({ metadata }) => metadata.name),
    move: async (name, state, message) => client.setStatus(tasks, await member(name), { state, message }),
    reaches: (status) =>
      eventually(async () => {
        const group = await client.get(taskGroups, ref);
        expect(group.status).toMatchObject({ ...status, observedGeneration: group.metadata.generation });
        return group;
      }),
    tells: (...reasons) =>
      eventually(async () => {
        const told = await client.list(events, { namespace });
        expect(told.map(({ reason }) => reason)).toEqual(reasons);
      }),
  };
}

describe.concurrent('a group', () => {
  test('makes every member of a batch from the defaults, and succeeds when all have', async () => {
    const group = await newGroup({
      defaults: {
        addon: 'tool',
        priority: 3,
        extensions: ['x', 'y'],
        data: { deep: { a: 1, list: [1, 2] } },
      },
      tasks: [
        { name: 'a', spec: { priority: 0, extensions: [], data: { deep: { b: 2, list: [3] } } } },
        { name: 'b', spec: { container: { image: 'own' } } },
      ],
    });
    const [a, b] = [await group.member('a'), await group.member('b')];
    expect(a.spec).toMatchObject({ addon: 'tool', priority: 0, extensions: [], ttl: { succeeded: 'never' } });
    expect(a.spec.data).toEqual({ deep: { a: 1, b: 2, list: [3] } });
    expect(b.spec).toMatchObject({ container: { image: 'own' }, priority: 3, extensions: ['x', 'y'] });
    expect(b.spec.addon).toBeUndefined();
    expect(a.metadata).toMatchObject({
      labels: { 'plenum.dev/group': 'g' },
      ownerReferences: [{ kind: 'TaskGroup', name: 'g', controller: true }],
    });

    await group.move('a', 'Running');
    await group.reaches({ state: 'Running', counts: { Running: 1, Ready: 1 } });
    await group.move('a', 'Succeeded');
    await group.move('b', 'QuotaBlocked', 'No room.');
    await group.reaches({ state: 'QuotaBlocked', message: 'Waiting for b: No room.' });
    await group.move('b', 'Succeeded');
    const done = await group.reaches({ state: 'Succeeded' });
    expect(done.status.counts).toEqual({ Succeeded: 2 });
    expect(findCondition(done, 'Ready').status).toBe('True');
    await group.tells('InProgress', 'MemberWaiting', 'Succeeded');
  });

  test('lets a batch go on after a failure, and fails at the end', async () => {
    const group = await newGroup({ tasks: named('a', 'b') });
    await group.move('a', 'Failed', 'Exit code 3.');
    const members = { failed: ['a'], unfinished: ['b'] };
    await group.reaches({ state: 'Ready', counts: { Failed: 1, Ready: 1 }, members });
    expect((await group.move('b', 'Succeeded')).spec.cancel).toBe(false);
    const done = await group.reaches({
      state: 'Failed',
      message: expect.stringContaining('a: Exit code 3.'),
    });
    expect(done.status.members).toEqual({ failed: ['a'], succeeded: ['b'] });
    expect(done.metadata.annotations).toBeUndefined();
    expect(findCondition(done, 'Ready')).toMatchObject({ status: 'False', reason: 'MemberFailed' });
  });

  test.for(['Failed', 'Canceled'])(
    'runs a pipeline in order, and cancels the rest once one is %s',
    async (end) => {
      const group = await newGroup({ mode: 'pipeline', tasks: named('z', 'b', 'c', 'd') });
      await group.move('z', 'Running');
      await group.reaches({ counts: { Running: 1, Created: 3 } });
      expect(await group.taskNames()).toEqual(['g-z']);
      await group.move('z', 'Succeeded');
      expect((await group.move('b', end)).spec.cancel).toBe(false);
      for (const rest of ['c', 'd']) {
        expect((await group.member(rest)).spec.cancel).toBe(true);
        await group.move(rest, 'Canceled');
      }
      await group.reaches({ state: end, message: expect.stringContaining('The first is b') });
    },
  );

  test('makes nothing while held, and takes edits until it is submitted', async () => {
    const group = await newGroup({ hold: true, tasks: named('a') });
    await group.reaches({ state: 'Created', reason: 'Held', counts: { Created: 1 } });
    expect(await group.taskNames()).toEqual([]);
    await group.edit({ hold: false, defaults: { kind: 'other' } });
    await group.member('a', { spec: { kind: 'other', hold: false } });
  });

  test('holds its waiting members when held again, and releases no hold but its own', async () => {
    const group = await newGroup({ tasks: named('a', 'b') });
    await plane.client.patch(tasks, (await group.member('a')).metadata, { spec: { hold: true } });
    await group.move('a', 'Created');
    await group.reaches({ counts: { Created: 1, Ready: 1 } });
    await group.edit({ hold: true });
    await group.member('b', { spec: { hold: true } });
    await group.edit({ hold: false });
    await group.member('b', { spec: { hold: false } });
    expect((await group.member('a')).spec.hold).toBe(true);
  });

  test('cancels its unfinished members, and ends when they have', async () => {
    const group = await newGroup({ tasks: named('a', 'b') });
    await group.move('a', 'Succeeded');
    await group.move('b', 'Running');
    await group.reaches({ counts: { Succeeded: 1, Running: 1 } });
    await group.edit({ cancel: true });
    await group.member('b', { spec: { cancel: true } });
    await group.reaches({ state: 'Running', reason: 'Canceling' });
    await group.move('b', 'Canceled');
    await group.reaches({ state: 'Canceled', counts: { Succeeded: 1, Canceled: 1 } });
    expect((await group.member('a')).spec.cancel).toBe(false);
  });

  test("waits for a name that a stranger's Task holds, and takes it once it is free", async () => {
    const group = await newGroup({ tasks: named('a', 'b') }, { strangers: ['a'] });
    await group.move('b', 'Succeeded');
    await group.reaches({ state: 'Postponed', reason: 'NameTaken' });
    await plane.client.delete(tasks, group.refOf('a'));
    expect((await group.member('a')).spec.kind).toBe('work');
  });

  test("can be canceled without touching a stranger's Task", async () => {
    const group = await newGroup({ tasks: named('a') }, { strangers: ['a'] });
    const theirs = await group.member('a');
    await group.edit({ cancel: true });
    await group.reaches({ state: 'Canceled', counts: { Canceled: 1 } });
    expect(await group.member('a')).toEqual(theirs);
  });

  test('says why a member was refused, runs the others, and makes it once it is corrected', async () => {
    const both = { addon: 'tool', container: { image: 'own' } };
    const group = await newGroup({ tasks: [{ name: 'a', spec: both }, { name: 'b' }] });
    await group.reaches({
      reason: 'MemberRefused',
      message: expect.stringContaining('give one or the other'),
    });
    expect(await group.taskNames()).toEqual(['g-b']);
    await group.edit({ tasks: named('a', 'b') });
    expect((await group.member('a')).spec.kind).toBe('work');
  });

  test('counts a member that is deleted before it ends as canceled', async () => {
    const group = await newGroup({ tasks: named('a') });
    await plane.client.delete(tasks, (await group.member('a')).metadata);
    await group.reaches({ state: 'Canceled', reason: 'MemberCanceled' });
    expect(await group.taskNames()).toEqual([]);
  });

  test('stays as it ended, whatever is added later', async () => {
    const group = await newGroup({ tasks: named('a') });
    await group.move('a', 'Succeeded');
    const { status } = await group.reaches({ state: 'Succeeded' });
    await group.edit({ tasks: named('a', 'b') });
    await group.reaches({ state: 'Succeeded', finishedAt: status.finishedAt });
    expect(await group.taskNames()).toEqual(['g-a']);
  });

  test("runs again from a copy of a finished group's manifest", async () => {
    const group = await newGroup({ tasks: named('a') });
    await group.move('a', 'Succeeded');
    const { spec, status } = await group.reaches({ state: 'Succeeded' });
    await plane.client.create(taskGroups, { metadata: { ...group.ref, name: 'g-copy' }, spec, status });
    expect((await group.member('copy-a')).spec.cancel).toBe(false);
  });

  test('is deleted when the TTL of its ending has passed, and no other TTL counts', async () => {
    const ttl = { created: '1ms', succeeded: '1ms', failed: 'never' };
    const group = await newGroup({ ttl, tasks: named('a') });
    await group.reaches({ reason: 'InProgress' });
    await group.move('a', 'Failed');
    await group.reaches({ state: 'Failed' });
    await group.edit({ ttl: { failed: '2s' } });
    await group.tells('InProgress', 'MemberFailed', 'Released');
    expect(await plane.client.get(taskGroups, group.ref)).toBeUndefined();
  });

  test('is deleted if it is held for too long', async () => {
    const group = await newGroup({ hold: true, tasks: named('a') });
    await group.reaches({ reason: 'Held' });
    await group.edit({ ttl: { created: '2s' } });
    await group.tells('Held', 'Released');
    expect(await plane.client.get(taskGroups, group.ref)).toBeUndefined();
  });
});

test('a finished member that is deleted never runs again, across a restart too', async () => {
  const group = await newGroup({ mode: 'pipeline', tasks: named('a', 'b', 'c') });
  await group.move('a', 'Succeeded');
  await plane.client.delete(tasks, group.refOf('a'));
  await group.move('b', 'Succeeded');
  await group.reaches({ counts: { Succeeded: 2, Ready: 1 } });
  await controllers.stop();
  await plane.client.delete(tasks, group.refOf('b'));
  controllers = await run();
  await group.move('c', 'Succeeded');
  await group.reaches({ state: 'Succeeded', counts: { Succeeded: 3 } });
  expect(await group.taskNames()).toEqual(['g-c']);
});

test('a group of 1,000 writes each member once, itself seldom, and nothing once settled', async () => {
  const names = Array.from({ length: 1000 }, (_, n) => `m${n}`);
  const group = await newGroup({ tasks: named(...names) });
  const { namespace } = group.ref;
  const writesTo = (plural) =>
    controllers.writes.filter((write) => write.includes(`/${namespace}/${plural}`));
  for (const name of ['m250', 'm500', 'm750', 'm999']) await group.member(name);
  for (const task of (await plane.client.listPage(tasks, { namespace, limit: 200 })).items) {
    await plane.client.setStatus(tasks, task, { state: 'Succeeded' });
  }
  await group.reaches({ counts: { Succeeded: 200, Ready: 800 } });
  expect(writesTo('tasks')).toHaveLength(1000);
  expect(writesTo('taskgroups').length).toBeLessThan(60);

  await controllers.runtime.idle();
  await controllers.stop();
  controllers = await run();
  await controllers.runtime.idle();
  expect(controllers.writes).toEqual([]);
});
