import { once } from 'node:events';
import { createServer, request, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { freePorts } from '../../../../test/servers/daemon.ts';
import { systemClock } from '../../../kube/clock.ts';
import { answer } from './answer.ts';

async function listen(handle: (...exchange: Parameters<RequestListener>) => Promise<unknown>) {
  const server = createServer((...exchange) => void handle(...exchange));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { host: '127.0.0.1', port: (server.address() as AddressInfo).port };
}

async function door() {
  const received: string[] = [];
  const airflow = await listen(async (incoming, response) => {
    const { method, url, headers } = incoming;
    received.push(`${method} ${url} ${headers.authorization} ${(await text(incoming)).length}`);
    response.writeHead(201, { 'set-cookie': ['a=1', 'b=2'] }).end('made');
  });
  const closed = { host: '127.0.0.1', port: (await freePorts(1))[0] };
  const state = { knocks: 0, isAwake: false, isReachable: true, mayForward: true, passedMs: 0, answered: 0 };
  const behind = {
    knock: () => state.knocks++,
    upstream: () => (state.isAwake ? (state.isReachable ? airflow : closed) : undefined),
    mayForward: async () => state.mayForward,
  };
  const clock = { ...systemClock, monotonic: () => state.passedMs };
  const address = await listen((...exchange) =>
    answer(...exchange, behind, clock).then(() => state.answered++),
  );
  const call = (path: string, init?: RequestInit) =>
    fetch(`http://127.0.0.1:${address.port}${path}`, { redirect: 'manual', ...init });
  const knocked = () => expect.poll(() => state.knocks, { timeout: 30_000 }).toBeGreaterThan(0);
  return { state, received, call, knocked, address };
}

test('a call is held, and is passed on once and whole', async () => {
  const { state, received, call, knocked } = await door();
  const held = call('/api/v2/x?a=%20', {
    method: 'POST',
    headers: { authorization: 'Bearer t' },
    body: 'x'.repeat(3e6),
  });
  await knocked();
  expect(received).toEqual([]);
  state.isAwake = true;
  const response = await held;
  expect([response.status, await response.text(), response.headers.getSetCookie()]).toEqual([
    201,
    'made',
    ['a=1', 'b=2'],
  ]);
  expect(response.headers.get('connection')).toBe('close');
  expect(received).toEqual(['POST /api/v2/x?a=%20 Bearer t 3000000']);
});

test('a call is still held while the API server is ready, but can not be reached', async () => {
  const { state, received, call, knocked } = await door();
  Object.assign(state, { isAwake: true, isReachable: false });
  const held = call('/api/v2/x', { method: 'POST', headers: { authorization: 'Bearer t' }, body: '{}' });
  await knocked();
  state.isReachable = true;
  expect((await held).status).toBe(201);
  expect(received).toEqual(['POST /api/v2/x Bearer t 2']);
});

test('a call whose caller has given up has no effect', async () => {
  const { state, received, knocked, address } = await door();
  const abandoned = request({ ...address, method: 'POST', path: '/api/v2/x' }).on('error', () => {});
  abandoned.end('{}');
  await knocked();
  abandoned.destroy();
  await expect.poll(() => state.answered, { timeout: 30_000 }).toBe(1);
  expect(received).toEqual([]);
});

test('a call is refused with a reason if Airflow does not wake', async () => {
  const { state, call, knocked } = await door();
  const held = call('/api/v2/dags');
  await knocked();
  state.passedMs = 240_000;
  expect((await held).status).toBe(503);
  expect(await (await held).text()).toContain('the request had no effect');
});

test('behind a network policy, the caller is sent to the same address again', async () => {
  const { state, received, call } = await door();
  Object.assign(state, { isAwake: true, mayForward: false });
  const response = await call('//elsewhere.example/api/v2/dags?limit=1');
  expect([response.status, response.headers.get('location')]).toEqual([
    307,
    '/elsewhere.example/api/v2/dags?limit=1',
  ]);
  expect(received).toEqual([]);
});

test.for([
  ['/dags', { accept: 'text/html,*/*', referer: 'https://wiki.example' }, 503, 'Airflow is waking up', 1],
  ['/ui/dags', { referer: 'https://airflow.example/dags' }, 503, 'Reload the page', 0],
  ['/api/v2/dags', { 'sec-fetch-site': 'same-origin' }, 503, 'Reload the page', 0],
  ['/api/v2/monitor/health', {}, 200, 'sleeping', 0],
  ['/api/v2/version?x', {}, 200, 'sleeping', 0],
  ['/metrics', {}, 200, 'sleeping', 0],
  ['/', { 'user-agent': 'ELB-HealthChecker/2.0' }, 200, 'sleeping', 0],
  ['/execution/variables/a', {}, 503, 'starting', 0],
] as const)('%s with %j', async ([path, headers, status, body, knocks]) => {
  const { state, call } = await door();
  const response = await call(path, { headers });
  expect([response.status, await response.text(), state.knocks]).toEqual([
    status,
    expect.stringContaining(body),
    knocks,
  ]);
});
