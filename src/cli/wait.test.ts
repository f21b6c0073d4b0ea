import { expect, it, vi } from 'vitest';
import { KubeError } from '../kube/errors.ts';
import { Failure } from './failure.ts';
import { Outage, waitFor } from './wait.ts';

function wait(check: () => Promise<unknown>, seconds = Infinity) {
  let now = 0;
  const clock = { now: () => now, sleep: async (ms: number) => void (now += ms) };
  return waitFor(check, { seconds, clock, everyMs: 1000, timedOut: () => new Failure('Too late.') });
}

it('rides out a short outage', async () => {
  const check = vi
    .fn()
    .mockRejectedValueOnce(new KubeError(503, '', 'Restarting.'))
    .mockResolvedValue('done');
  expect(await wait(check)).toBe('done');
});

it('reports an outage that lasts, even with no deadline', async () => {
  await expect(wait(() => Promise.reject(new Outage('Down.')))).rejects.toThrow('Down.');
});

it('ends at once on a refusal', async () => {
  const check = vi.fn().mockRejectedValue(new KubeError(403, '', 'Forbidden.'));
  await expect(wait(check)).rejects.toThrow('Forbidden.');
  expect(check).toHaveBeenCalledOnce();
});

it('ends at its deadline', async () => {
  await expect(wait(async () => undefined, 5)).rejects.toThrow('Too late.');
});
