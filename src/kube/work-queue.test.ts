import { setImmediate as settle } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ManualClock } from '../../test/support/manual-clock.ts';
import { WorkQueue } from './work-queue.ts';

/** A queue whose runs last until the test ends them. */
function fixture({ concurrency = 2, started = true } = {}) {
  const clock = new ManualClock();
  const stop = new AbortController();
  const runs: string[] = [];
  const errors: unknown[] = [];
  const endings = new Map<string, (outcome?: Error | { requeueAfterMs: number }) => void>();
  const queue = new WorkQueue({
    concurrency,
    clock,
    signal: stop.signal,
    onError: (key, error) => errors.push([key, error]),
    reconcile: (key) =>
      new Promise((resolve, reject) => {
        runs.push(key);
        endings.set(key, (outcome) => (outcome instanceof Error ? reject(outcome) : resolve(outcome)));
      }),
  });
  if (started) queue.start();
  const add = (...keys: string[]) => {
    for (const key of keys) queue.add(key);
    return settle();
  };
  const end = (key: string, outcome?: Error | { requeueAfterMs: number }) => {
    endings.get(key)!(outcome);
    return settle();
  };
  return { queue, clock, stop, runs, errors, add, end };
}

test('holds keys back until it is started', async () => {
  const { queue, runs, add } = fixture({ started: false });
  await add('a', 'b');
  expect([runs, queue.depth]).toEqual([[], 2]);
  queue.start();
  expect([runs, queue.depth]).toEqual([['a', 'b'], 0]);
});

test('makes one run of a burst', async () => {
  const { runs, add, end } = fixture();
  await add('a', 'a', 'a');
  await end('a');
  expect(runs).toEqual(['a']);
});

test('runs keys in arrival order, no more at once than it may', async () => {
  const { runs, add, end } = fixture();
  await add('d', 'c', 'b', 'a');
  expect(runs).toEqual(['d', 'c']);
  await end('c');
  expect(runs).toEqual(['d', 'c', 'b']);
});

test('lets namespaces take turns, however many keys one of them has waiting', async () => {
  const { queue, runs, add, end } = fixture({ concurrency: 1 });
  await add('busy/1', 'busy/2', 'busy/3', 'busy/4', 'busy/2');
  await add('quiet/1', 'quiet/2');
  expect(queue.depth).toBe(5);
  for (let run = 0; run < 5; run++) await end(runs[run]!);
  expect(runs).toEqual(['busy/1', 'busy/2', 'quiet/1', 'busy/3', 'quiet/2', 'busy/4']);
  expect(queue.depth).toBe(0);
});

test('runs a key that was added during its run once more, and lets others pass meanwhile', async () => {
  const { runs, add, end } = fixture();
  await add('a');
  await add('a');
  await add('a', 'b');
  expect(runs).toEqual(['a', 'b']);
  await end('a');
  await end('a');
  expect(runs).toEqual(['a', 'b', 'a']);
});

test('comes back when a run asks for it', async () => {
  const { clock, runs, add, end } = fixture();
  await add('a');
  await end('a', { requeueAfterMs: 5000 });
  await clock.advance(4999);
  expect(runs).toEqual(['a']);
  await clock.advance(1);
  expect(runs).toEqual(['a', 'a']);
});

test('drops that wish when an event brings the key back sooner', async () => {
  const { clock, runs, add, end } = fixture();
  await add('a');
  await end('a', { requeueAfterMs: 5000 });
  await add('a');
  await end('a');
  await clock.advance(5000);
  expect(runs).toEqual(['a', 'a']);
});

test('doubles the wait after each failure up to a limit, and starts afresh after a success', async () => {
  const { clock, runs, errors, add, end } = fixture();
  const failure = new Error('refused');
  const expectRetryWithin = async (ms: number) => {
    const before = runs.length;
    await end('a', failure);
    await clock.advance(ms * 0.75 - 1);
    expect(runs).toHaveLength(before);
    await clock.advance(ms * 0.25 + 1);
    expect(runs).toHaveLength(before + 1);
  };
  await add('a');
  for (const ms of [100, 200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 30_000, 30_000]) {
    await expectRetryWithin(ms);
  }
  await end('a');
  await add('a');
  await expectRetryWithin(100);
  expect(errors).toEqual(Array.from({ length: 12 }, () => ['a', failure]));
});

test('when stopped, awaits what runs, starts nothing, reports nothing and leaves no timer', async () => {
  const { queue, clock, stop, runs, errors, add, end } = fixture({ concurrency: 1 });
  await add('timed', 'running', 'waiting');
  await end('timed', { requeueAfterMs: 1000 });
  stop.abort();
  const idle = queue.idle().then(() => 'idle');
  expect(await Promise.race([idle, settle('busy')])).toBe('busy');
  await end('running', new Error('aborted'));
  await idle;
  expect([runs, errors, clock.sleepers]).toEqual([['timed', 'running'], [], 0]);
});
