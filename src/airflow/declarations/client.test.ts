import { expect, test, vi } from 'vitest';
import { Declarations } from './client.ts';

const server = { host: 'api-server', jwtSecret: 'secret' };
const variables = (values) => ({ connections: {}, pools: {}, variables: values });

function setUp() {
  const clock = { time: 0, now: () => clock.time };
  const declare = vi.fn(async () => []);
  const declarations = new Declarations(clock, declare);
  return {
    clock,
    declare,
    deliver: (values) => declarations.deliver('team/demo', server, variables(values)),
  };
}

test('an unchanged declaration is sent once a minute, and a changed one at once', async () => {
  const { clock, declare, deliver } = setUp();
  await deliver({ a: '1' });
  clock.time = 59_000;
  expect(await deliver({ a: '1' })).toEqual({ rejections: [], requeueAfterMs: 1000 });
  expect(declare).toHaveBeenCalledTimes(1);
  clock.time = 60_000;
  await deliver({ a: '1' });
  await deliver({ a: '2' });
  expect(declare).toHaveBeenCalledTimes(3);
});

test('after a failed call, even the declaration before it is sent again', async () => {
  const { declare, deliver } = setUp();
  await deliver({ a: '1' });
  declare.mockRejectedValueOnce(new Error('timed out'));
  await expect(deliver({ a: '2' })).rejects.toThrow('timed out');
  await deliver({ a: '1' });
  expect(declare).toHaveBeenCalledTimes(3);
});
