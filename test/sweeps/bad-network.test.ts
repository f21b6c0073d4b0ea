import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { queueIn } from '../support/tasks.ts';
import { scenarios, undisturbed } from './scenarios.ts';
import { setStage } from './stage.ts';

const refuse = (code, reason) => (response) =>
  response
    .writeHead(code, { 'content-type': 'application/json' })
    .end(JSON.stringify({ kind: 'Status', code, reason, message: 'A fault of the test’s.' }));

const faults = {
  reset: (response) => response.destroy(),
  409: refuse(409, 'Conflict'),
  410: refuse(410, 'Expired'),
  429: refuse(429, 'TooManyRequests'),
  500: refuse(500, 'InternalError'),
};

// Counted and not timed: on a busy machine, a cut each second would let no request finish.
const answersPerCut = 50;

test('with one request in five failing, and every connection cut again and again, all ends the same', async () => {
  const stage = await setStage();
  const { proxy } = stage;
  const lives = Object.values(scenarios);
  const expected = await Promise.all(lives.map((live) => live(stage, undisturbed)));

  const met = new Map<string, number>();
  const meet = (fault: string) => met.set(fault, (met.get(fault) ?? 0) + 1);
  for (let seed = 1; seed <= 5; seed++) {
    const dice = fc.sample(fc.noBias(fc.nat(19)), { seed, numRuns: 1000 });
    const lost = new WeakSet();
    let [rolls, answers] = [0, 0];
    proxy.intercept = (request, response) => {
      const expiry = request.query.has('watch') ? '410' : '500';
      const conflict = request.method === 'GET' ? '429' : '409';
      const fault = ['reset', 'lost answer', conflict, rolls % 2 ? '429' : expiry][
        dice[rolls++ % dice.length]
      ];
      if (!fault) return false;
      meet(fault);
      if (fault === 'lost answer') return void lost.add(request);
      return faults[fault](response);
    };
    proxy.beforeAnswer = async (request, response) => {
      if (lost.has(request)) response.destroy();
      if (++answers % answersPerCut > 0) return;
      meet('cut');
      proxy.dropConnections();
    };
    const outcomes = await Promise.all(lives.map((live) => live(stage, undisturbed)));
    expect(outcomes, `with the seed ${seed}`).toEqual(expected);
  }
  console.log('Faults met:', Object.fromEntries(met));
  expect([...met.keys()].toSorted()).toEqual(['409', '410', '429', '500', 'cut', 'lost answer', 'reset']);
  await stage.expectSettled();
});

test('watches that fall silent are given up, and nothing is missed', async () => {
  const { platform, client, proxy } = await setStage();
  const queue = queueIn(client, await platform.plane.createNamespace('queue'));
  await queue.task('heard');
  await queue.until('heard', { state: 'Succeeded' });
  await eventually(async () => expect(await queue.pods()).toEqual([]));
  const watches = () =>
    proxy.requests.filter(({ query, path }) => query.has('watch') && path.endsWith('v1alpha1/tasks'));
  const before = watches().length;

  proxy.silenceWatches();
  await queue.task('unheard');
  await queue.until('unheard', { state: 'Succeeded', attempts: 1 }, 300);
  expect(watches().length).toBeGreaterThan(before);
});
