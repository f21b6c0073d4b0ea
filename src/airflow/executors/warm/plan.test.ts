import { expect, test } from 'vitest';
import { revisionLabel } from './pool-files.ts';
import { planPool } from './plan.ts';

function pod(name, { revision = 'now', phase = 'Running', ready = true, deleted = false } = {}) {
  const time = '2026-01-01T00:00:00Z';
  return {
    metadata: {
      name,
      labels: { [revisionLabel]: revision },
      creationTimestamp: time,
      deletionTimestamp: deleted ? time : undefined,
    },
    status: { phase, conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }] },
  };
}

function plan(pods, { standing = 2, forecast = 0, lingering = 0, room = Infinity } = {}) {
  const { remove, add, crashed } = planPool({ pods, standing, forecast, lingering, room, revision: 'now' });
  const names = (some) => some.map(({ metadata }) => metadata.name);
  return { remove: names(remove), add, crashed: names(crashed) };
}

test('stale, ended and departing pods are replaced; only an end of the present template is a crash', () => {
  const pods = [
    pod('stale', { revision: 'then', phase: 'Failed' }),
    pod('ended', { phase: 'Failed' }),
    pod('going', { deleted: true }),
  ];
  expect(plan(pods)).toEqual({ remove: ['stale', 'ended'], add: 2, crashed: ['ended'] });
});

test('a pool that shrinks keeps the pods that are ready', () => {
  expect(plan([pod('starting', { ready: false }), pod('ready')], { standing: 1 }).remove).toEqual([
    'starting',
  ]);
});

test('the last room in a quota is neither taken nor kept', () => {
  const pods = [pod('a'), pod('b')];
  expect(plan(pods, { standing: 9, room: 3 })).toMatchObject({ remove: [], add: 2 });
  expect(plan(pods, { standing: 9, room: 1 })).toMatchObject({ remove: [], add: 0 });
  expect(plan(pods, { standing: 9, room: 0 })).toMatchObject({ remove: ['b'], add: 0 });
  expect(plan(pods, { standing: 9, room: -4 })).toMatchObject({ remove: ['a', 'b'], add: 0 });
});

test('a pod that is on its way out has made its room', () => {
  expect(plan([pod('a'), pod('b', { deleted: true })], { room: 0 })).toMatchObject({ remove: [], add: 0 });
});

test('a forecast adds a few pods at a time, which take at most half of the free quota', () => {
  const pods = [pod('a'), pod('b')];
  expect(plan(pods, { forecast: 9 }).add).toBe(4);
  expect(plan([...pods, pod('c', { ready: false })], { forecast: 9 }).add).toBe(3);
  expect(plan(pods, { forecast: 9, room: 8 }).add).toBe(3);
  expect(plan(pods, { forecast: 9, room: 2 }).add).toBe(0);
});

test('pods that were forecast a moment ago stay, but are not replaced', () => {
  const pods = [pod('a'), pod('b'), pod('c')];
  expect(plan(pods, { lingering: 9 })).toMatchObject({ remove: [], add: 0 });
  expect(plan(pods, { lingering: 9, room: 2 })).toMatchObject({ remove: ['c'], add: 0 });
});
