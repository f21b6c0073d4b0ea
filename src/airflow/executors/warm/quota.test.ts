import { expect, test } from 'vitest';
import { timestamp } from '../../../kube/clock.ts';
import { roomFor, yieldUntil } from './quota.ts';

const minute = 60_000;

test('the scarcest resource of the quotas that cover a pod sets its room', () => {
  const spec = { containers: [{ name: 'base', resources: { requests: { cpu: '100m', memory: '384Mi' } } }] };
  const quota = (name, hard, used, scopes = []) => ({
    metadata: { name },
    spec: { hard, scopes },
    status: { used },
  });
  const quotas = [
    quota(
      'team',
      { 'requests.cpu': '1', 'requests.memory': '2Gi', secrets: '0' },
      { 'requests.memory': '1Gi' },
    ),
    quota('jobs', { pods: '0' }, {}, ['Terminating']),
  ];
  expect(roomFor(spec, quotas, [])).toBe(2);
  expect(roomFor(spec, [], [])).toBe(Infinity);
});

test('a controller that has long been refused is given longer to try again', () => {
  const minutesGiven = (
    triedMinutes,
    message = 'Error creating: pods "a" is forbidden: exceeded quota: team',
  ) => {
    const last = 100 * minute;
    const times = { firstTimestamp: timestamp(last - triedMinutes * minute), lastTimestamp: timestamp(last) };
    return Math.max(0, yieldUntil({ metadata: {}, message, ...times }) - last) / minute;
  };
  expect([0, 4, 60].map((tried) => minutesGiven(tried))).toEqual([1, 8, 20]);
  expect(minutesGiven(0, 'persistentvolumeclaims "a" is forbidden: exceeded quota: team')).toBe(0);
  expect(minutesGiven(0, 'pods "a" is forbidden: violates PodSecurity')).toBe(0);
});
