// What a company brings: connections, plugins and its own address. On a real API server with simulated pods.
import { afterAll, beforeAll, expect, test } from 'vitest';
import * as kube from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { movableClock, startPlatform } from './airflow-fixture.ts';

let platform;
const clock = movableClock();

beforeAll(async () => {
  platform = await startPlatform();
  const publicAccess = { domain: 'air.example', allowedOverrides: ['host', 'className', 'tlsSecretName'] };
  await platform.runOperator({ clock, publicAccess });
});
afterAll(() => platform.stop());

test('connections follow their Secrets, restart nothing, and are told again each minute', async () => {
  const cluster = await platform.readyCluster();
  const templates = await cluster.templates();
  const told = cluster.inside.declarations;
  const connections = [{ id: 'dw', secretRef: { name: 'dw', key: 'uri' } }];
  await cluster.apply({ connections, variables: { retries: 3 }, pools: [{ name: 'heavy', slots: 4 }] });
  expect((await cluster.shows('DeclarationsApplied', 'SecretNotFound')).message).toContain('connection dw');
  expect(told.at(-1)).toEqual({
    connections: { dw: null },
    variables: { retries: '3' },
    pools: { heavy: { slots: 4, includeDeferred: false } },
    users: {},
  });

  await cluster.setSecret('dw', { uri: 'ssh://me:hunter2@host' });
  expect(JSON.stringify(await cluster.reaches('Ready'))).not.toContain('hunter2');
  expect(told.at(-1).connections).toEqual({ dw: 'ssh://me:hunter2@host' });
  expect(await cluster.templates()).toEqual(templates);

  const calls = told.length;
  await cluster.requestSync();
  await platform.operator.runtime.idle();
  expect(told).toHaveLength(calls);
  cluster.inside.rejections = [{ kind: 'pool', name: 'heavy', reason: 'MadeByHand' }];
  clock.advance(60_000);
  expect(await cluster.shows('DeclarationsApplied', 'MadeByHand')).toMatchObject({ phase: 'Ready' });

  await cluster.apply();
  await cluster.shows('DeclarationsApplied', 'NothingDeclared');
  expect(told.at(-1)).toEqual({ connections: {}, variables: {}, pools: {}, users: {} });
});

test('a user’s password is read as it was meant, and is never empty or shown', async () => {
  const cluster = await platform.readyCluster();
  const told = cluster.inside.declarations;
  const user = { username: 'analyst', role: 'Viewer', passwordSecretRef: { name: 'passwords', key: 'a' } };
  await expect(cluster.apply({ users: [{ ...user, username: 'Analyst' }] })).rejects.toThrow('username');
  await cluster.apply({ users: [user] });
  expect((await cluster.shows('DeclarationsApplied', 'SecretNotFound')).message).toContain('user analyst');

  await cluster.setSecret('passwords', { a: '\r\n' });
  expect((await cluster.shows('DeclarationsApplied', 'SecretKeyNotFound')).message).toContain('is empty');
  expect(told.at(-1).users).toEqual({ analyst: { role: 'Viewer', password: null } });

  await cluster.setSecret('passwords', { a: Buffer.from('\uFEFFhunter2', 'utf16le').toString() });
  expect((await cluster.shows('DeclarationsApplied', 'InvalidSecret')).message).toContain('not UTF-8');

  cluster.inside.rejections = [{ kind: 'user', name: 'analyst', reason: 'RoleNotFound' }];
  await cluster.setSecret('passwords', { a: '\uFEFF hunter2é \r\n' });
  await cluster.shows('DeclarationsApplied', 'RoleNotFound');
  expect(told.at(-1).users).toEqual({ analyst: { role: 'Viewer', password: ' hunter2é ' } });
  expect(JSON.stringify(await cluster.reaches('Ready'))).not.toContain('hunter2');
});

test('plugins are waited for, reach every Airflow pod, and roll them when they change', async () => {
  const cluster = await platform.draft();
  await cluster.apply({ plugins: { configMapRef: { name: 'plugins' } } });
  await cluster.shows('PluginsReady', 'ConfigMapNotFound');
  await cluster.setConfigMap('plugins', { 'a.py': 'A = 1' });
  await cluster.reaches('Ready');
  expect(await cluster.changedBy(() => cluster.setConfigMap('plugins', { 'a.py': 'A = 2' }))).toEqual([
    'api-server',
    'cleanup',
    'dag-processor',
    'scheduler',
    'task',
    'triggerer',
  ]);

  for (const paths of ['{"a.py": "../dags/a.py"}', '[']) {
    const metadata = { annotations: { 'plenum.dev/paths': paths } };
    await platform.plane.client.patch(
      kube.configMaps,
      { namespace: cluster.namespace, name: 'plugins' },
      { metadata },
    );
    await eventually(async () => {
      const { message } = await cluster.shows('PluginsReady', 'InvalidPlugins');
      expect(message).toContain(paths === '[' ? 'JSON object' : '../dags/a.py');
    });
  }
});

test('a cluster gets its own host, class and certificate, and another cannot take that host', async () => {
  const ingress = { host: 'airflow.corp.example', className: 'internal', tlsSecretName: 'corp' };
  const [first, second] = await Promise.all([platform.readyCluster({ ingress }), platform.readyCluster()]);
  await first.shows('PublicAccessReady', 'SecretNotFound');
  await first.setSecret('corp', { 'tls.crt': 'theirs' });
  await first.shows('PublicAccessReady', 'Published');
  expect((await first.get()).status.apiServerURL).toBe('https://airflow.corp.example');
  expect((await first.child(kube.ingresses, 'api-server')).spec).toMatchObject({
    ingressClassName: 'internal',
    tls: [{ hosts: [ingress.host], secretName: 'corp' }],
  });
  expect(await first.child(kube.secrets, 'tls')).toBeUndefined();

  const assigned = new URL((await second.get()).status.apiServerURL).host;
  for (const [cluster, wish, reason] of [
    [second, { host: ingress.host }, 'HostTaken'],
    [second, { annotations: { snippet: 'x' } }, 'IngressNotAllowed'],
    [first, { host: assigned }, 'IngressNotAllowed'],
  ]) {
    await cluster.apply({ ingress: wish });
    await cluster.shows('PublicAccessReady', reason);
    expect(await cluster.reaches('Ready')).not.toHaveProperty('apiServerURL');
    expect(await cluster.list(kube.ingresses)).toEqual([]);
  }
});
