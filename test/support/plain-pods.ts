// Importing this gives a test file a namespace of its own on the local cluster, and kubectl for it.
import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll } from 'vitest';
import { describe as describeCluster, type LocalCluster } from '../../src/local/index.ts';
import { kubectl } from '../../src/local/local-cluster.ts';
import { temporary } from './local-cluster.ts';

export const namespace = `local-cluster-${randomBytes(3).toString('hex')}`;
export const soon = { timeout: 240_000, interval: 300 };
export let cluster: LocalCluster;

export const k = async (...args: string[]) => (await kubectl(cluster, ['-n', namespace, ...args])).trim();
export const create = (object) =>
  kubectl(cluster, ['-n', namespace, 'create', '-f-'], JSON.stringify(object));

/** Starts a pod, and returns a way to run shell scripts in it. */
export async function pod(name: string, container, spec = {}) {
  await create({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels: { name } },
    spec: { terminationGracePeriodSeconds: 1, containers: [{ name, ...container }], ...spec },
  });
  await k('wait', `pod/${name}`, '--for=condition=Ready', '--timeout=3m');
  return (script: string, ...args: string[]) => k('exec', name, '--', 'sh', '-ec', script, 'sh', ...args);
}

beforeAll(async () => {
  cluster = (await describeCluster())!;
  await create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels: temporary } });
  await k('wait', 'serviceaccount/default', '--for=create');
});
afterAll(() => k('delete', 'namespace', namespace, '--wait=false'));
