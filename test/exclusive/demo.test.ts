// What `npm start` runs, and the operator while that cluster exists.
import { beforeAll, describe, expect, test } from 'vitest';
import { deployments } from '../../src/kube/resources.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { packageContract, tidyDemo } from '../support/package-contract.ts';

let kubernetes: LocalKubernetes;

beforeAll(async () => {
  kubernetes = await localCluster();
  return tidyDemo();
});

describe('the package, installed from a tarball', () => {
  packageContract('a tarball');
});

test('the operator serves metrics and logs JSON', async () => {
  const inPlenum = (...args: string[]) => output(kubernetes.kubectl(['-n', 'plenum-system', ...args]));
  const metrics = await inPlenum(
    'get',
    '--raw',
    '/api/v1/namespaces/plenum-system/services/plenum:http/proxy/metrics',
  );
  expect(metrics).toMatch(/^plenum_leader 1$/m);
  expect(metrics).toMatch(/^plenum_reconcile_duration_seconds_count\{controller="airflowcluster"\} [1-9]/m);
  const lines = (await inPlenum('logs', 'deployment/plenum')).trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ level: 'info', msg: 'leading' }),
  );
});

test('helm uninstall is refused while a cluster exists, and says which', async () => {
  const { code, stdout, stderr } = await kubernetes.helm(['uninstall', 'plenum', '-n', 'plenum-system']);
  expect(code).not.toBe(0);
  expect(stdout + stderr).toContain('these AirflowClusters exist: default/demo');
  expect(
    await kubernetes.client.get(deployments, { namespace: 'plenum-system', name: 'plenum' }),
  ).toBeDefined();
  // Otherwise Helm would refuse every upgrade from now on.
  const release = await output(kubernetes.helm(['status', 'plenum', '-n', 'plenum-system', '-o', 'json']));
  expect(JSON.parse(release).info.status).toBe('deployed');
});
