import { expect, test } from 'vitest';
import { reasonToStop, startGraceMs } from './attempt-result.ts';

test('an image that can’t be pulled fails the attempt once its grace has passed, and no sooner', () => {
  const startTime = '2030-01-01T00:00:00Z';
  const main = { name: 'main', image: 'missing', state: { waiting: { reason: 'ImagePullBackOff' } } };
  const pod = {
    metadata: { name: 'a-1' },
    spec: { nodeName: 'node' },
    status: { phase: 'Pending', startTime, containerStatuses: [main] },
  };
  const giveUpAt = Date.parse(startTime) + startGraceMs;
  expect(reasonToStop({ spec: {} }, pod, giveUpAt - 1)).toBe(giveUpAt);
  expect(reasonToStop({ spec: {} }, pod, giveUpAt)).toMatchObject({ is: 'failed', reason: 'ImageError' });
});
