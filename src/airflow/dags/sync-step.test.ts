import { setImmediate } from 'node:timers/promises';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DagServerWatches } from './watches.ts';
import { dagSync } from './sync-step.ts';

/** A DAG server whose status never changes, followed on a clock that skips every pause. */
function follow(status) {
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  const network = { open: false };
  const source = { name: 'dags', revision: 'first', lastSuccessAt: 'now', count: 1, importErrors: [] };
  const podClients = {
    gateCalls: () => ({}),
    async dagStatus() {
      await setImmediate();
      if (!network.open) throw new Error('fetch failed');
      return { etag: 'same', sources: [source] };
    },
  };
  const runtime = {
    signal: stopping.signal,
    log: pino({ level: 'silent' }),
    clock: { sleep: () => setImmediate() },
  };
  const wake = vi.fn<(key: string) => void>();
  const dagServers = new DagServerWatches(runtime, podClients, wake);
  const controller = { settings: { namespace: 'plenum-system' } };
  const cluster = { metadata: { namespace: 'team', name: 'demo' }, spec: { dags: {} }, status };
  const step = async () => {
    const link = await dagServers.link('team/demo', { ip: '10.1.0.1', token: 'token' });
    return dagSync({ cluster, controller }, { server: { link, skipped: new Map() }, gate: {}, dagServers });
  };

  /** The outcome of the reconcile that the change causes. */
  return async (open: boolean) => {
    network.open = open;
    wake.mockClear();
    await step();
    await vi.waitFor(() => expect(wake).toHaveBeenCalled(), { timeout: 30_000 });
    return step();
  };
}

test('a DAG server that the operator has never reached is named as the reason for waiting', async () => {
  const withNetwork = follow({});
  expect(await withNetwork(false)).toMatchObject({ is: 'waiting', reason: { name: 'DagServerUnreachable' } });
  expect(await withNetwork(true)).toMatchObject({ is: 'done', reason: { name: 'Synced' } });
});

test('one that falls silent later is not reported as synced, and holds nothing back', async () => {
  const withNetwork = follow({ dags: { revision: 'first' } });
  expect(await withNetwork(true)).toMatchObject({ is: 'done' });
  expect(await withNetwork(false)).toMatchObject({
    is: 'nonBlocking',
    reason: { name: 'DagServerUnreachable' },
  });
  expect(await withNetwork(true)).toMatchObject({ is: 'done' });
});
