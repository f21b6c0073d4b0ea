import { expect, test } from 'vitest';
import { drainAll } from './drain.ts';

const minute = 60_000;
const parts = ['scheduler', 'workers', 'dagProcessor', 'triggerer', 'apiServer', 'broker'];

/** A drain that began so many minutes ago, with one pod of each of these components. */
function drain(minutes, components) {
  const step = {
    controller: { clock: { now: () => minutes * minute } },
    pods: (component) => (components.includes(component) ? [{ metadata: { name: component } }] : []),
  };
  const { outcome, overdue, stops } = drainAll(step, 0);
  return [
    outcome.reason.name,
    parts.filter((part) => !stops(part)),
    overdue.map(({ metadata }) => metadata.name),
  ];
}

test('running tasks keep all that they need for 10 minutes', () => {
  expect(drain(9, ['task', 'api-server'])).toEqual(['Draining', parts.slice(2), []]);
});

test('after that they are ended, and the API server stays to hear of it', () => {
  expect(drain(10, ['task', 'api-server'])).toEqual(['Stopping', ['apiServer'], ['task']]);
});

test('a scheduler that is still stopping may start a task', () => {
  expect(drain(0, ['scheduler'])[0]).toBe('Draining');
});

test('the broker outlasts a short pause only', () => {
  expect(drain(9, [])).toEqual(['Paused', ['broker'], []]);
  expect(drain(10, [])).toEqual(['Paused', [], []]);
});
