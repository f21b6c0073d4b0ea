import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createAuthority, issue } from '../../src/airflow/access/x509.ts';
import { findInstallation } from '../../src/cli/doctor/installation.ts';
import { storageClasses } from '../../src/cli/doctor/checks/storage.ts';
import type { Report } from '../../src/cli/doctor/report.ts';
import { setupFromValues } from '../../src/cli/doctor/setup.ts';
import { readValues } from '../../src/cli/doctor/values.ts';
import { secretData, type Pod } from '../../src/kube/objects.ts';
import * as kube from '../../src/kube/resources.ts';
import { argumentsOf, runProbe } from '../servers/doctor-probe.ts';
import { suiteKubernetes } from '../support/api-server.ts';
import { eventually } from '../support/eventually.ts';
import { output } from '../support/kubernetes.ts';
import {
  condition,
  createCluster,
  expectFailure,
  namespace,
  plane,
  plenum,
  report,
  scratch,
  start,
} from './cli-fixture.ts';

const k = (...args: string[]) => output(plane.kubectl(['-n', namespace, ...args]));
const madeBy = async () =>
  (
    await Promise.all(
      [kube.jobs, kube.pods, kube.networkPolicies].map((kind: kube.Resource) =>
        plane.client.list(kind, { namespace }),
      ),
    )
  )
    .flat()
    .filter(({ metadata }) => metadata.name.startsWith('plenum-doctor-'));
const outcomes = ({ findings }: Report) => {
  const byCheck: Record<string, string[]> = {};
  for (const { check, result, reason } of findings) (byCheck[check] ??= []).push(reason ?? result);
  return byCheck;
};

test('the values mean to the doctor what they mean to the chart', async () => {
  const { setup } = await findInstallation(plane.client, undefined);
  const derived = setupFromValues(await readValues([], []), 'plenum-system');
  const { metricsUrl: _metricsUrl, ...objectStore } = setup!.platform.objectStore!;
  expect(derived).toEqual({ ...setup, platform: { ...setup!.platform, objectStore, resources: {} } });
});

test("a user with few rights is told what wasn't checked, and exits with 0", async () => {
  await k('create', 'serviceaccount', 'viewer');
  await k(
    'create',
    'rolebinding',
    'viewer',
    '--clusterrole=plenum-view',
    `--serviceaccount=${namespace}:viewer`,
  );
  const config = JSON.parse(await readFile(plane.kubeconfig, 'utf8'));
  config.users[0].user.token = (await plane.connectAs(namespace, 'viewer')).token;
  const [kubeconfig, bundle] = [join(scratch, 'viewer'), join(scratch, 'viewer.tar.gz')];
  await writeFile(kubeconfig, JSON.stringify(config));

  await createCluster({});
  await report({ conditions: [condition('Ready', false, 'Starting', 'It says hunter2.')] });

  const result = JSON.parse(
    await output(plenum('doctor', '--kubeconfig', kubeconfig, '--bundle', bundle, '-o', 'json')),
  );
  expect(result).toMatchObject({ passed: true, complete: false, settings: 'unknown' });
  expect(outcomes(result)).toEqual({
    version: ['ok'],
    admission: ['ok', suiteKubernetes === 'oldest' ? 'NoMutatingPolicies' : 'ok'],
    cloudnativepg: ['NoCloudNativePG'],
    ...Object.fromEntries(
      ['nodes', 'storage', 'dns', 'policies', 'control-plane'].map((check) => [check, ['NoRights']]),
    ),
    ...Object.fromEntries(
      ['operator', 'images', 'ingress', 'store', 'registry'].map((check) => [check, ['SettingsUnknown']]),
    ),
  });
  expect(String(execFileSync('tar', ['-xzOf', bundle, 'plenum-bundle/omitted.txt']))).toContain(
    `namespaces/${namespace}/logs and the messages`,
  );
  const content = String(execFileSync('tar', ['-xzOf', bundle]));
  expect(content).toContain('reason: Starting');
  expect(content).not.toContain('hunter2');
});

test('a bundle has status, Events and logs, and no secret', async () => {
  const { client } = plane;
  const validity = { now: Date.now(), lifetimeMs: 3_600_000 };
  const { key, certificate: cert } = await issue(await createAuthority(validity), 'localhost', validity);
  const kubelet = createServer({ key, cert }, ({ url }, response) =>
    response.end(
      `log of ${url?.split('/')[3]}: hunter2-in-secret hunter2-in-env redis://:hunter2@broker\nhunter2-in-s`,
    ),
  );
  onTestFinished(() => void kubelet.close());
  await once(kubelet.listen(0, '127.0.0.1'), 'listening');
  const status = {
    addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
    daemonEndpoints: { kubeletEndpoint: { Port: (kubelet.address() as AddressInfo).port } },
  };
  await client.create(kube.nodes, { metadata: { name: 'node' }, status });

  const env = [{ name: 'A', value: 'hunter2-in-env' }];
  await client.create(kube.secrets, {
    metadata: { namespace, name: 'own' },
    data: secretData({ a: 'hunter2-in-secret' }),
  });
  await createCluster({ env, config: { smtp: { smtp_password: 'hunter2' } }, variables: { a: 'hunter2' } });
  await k(
    'annotate',
    'airflowcluster/demo',
    'kubectl.kubernetes.io/last-applied-configuration={"a":"hunter2"}',
  );
  await report({ conditions: [condition('Ready', false, 'Starting', 'It says hunter2-in-secret.')] });
  for (const component of ['scheduler', 'task', 'database']) {
    const labels = {
      // As CloudNativePG labels its pods.
      ...(component === 'database'
        ? { 'plenum.dev/cluster': 'demo' }
        : { 'app.kubernetes.io/name': 'airflow' }),
      'app.kubernetes.io/component': component,
    };
    const pod = await client.create(kube.pods, {
      metadata: { namespace, name: `demo-${component}`, labels },
      spec: { nodeName: 'node', containers: [{ name: 'check', image: 'airflow', args: ['hunter2'], env }] },
    });
    await setState(pod, { running: {} });
  }
  for (const [name, message] of [
    ['demo-gone', 'Pulling with token=hunter2'],
    ['other', 'hunter2'],
  ])
    await client.create(kube.events, {
      metadata: { namespace, name },
      involvedObject: { namespace, name },
      message,
    });

  const bundle = join(scratch, 'bundle.tar.gz');
  const { code, stdout } = await plenum('doctor', '--no-pods', '--bundle', bundle);
  expect(stdout).toMatch(/^failure +operator +OperatorDown: Ready in plenum-system: 0 of/m);
  expect(stdout).toMatch(/^unchecked +dns +PodsNotWanted: .*\n +Run it without/m);
  expect(code).toBe(1);
  const content = String(execFileSync('tar', ['-xzOf', bundle]));
  for (const kept of [
    'It says [redacted].',
    'Pulling with',
    'log of demo-scheduler',
    'log of demo-database',
    'smtp_password',
    'OperatorDown',
    'postgres:17',
  ])
    expect(content).toContain(kept);
  expect(content).not.toMatch(/hunter2|log of demo-task|sh\.helm\.release/);
  expect((await stat(bundle)).mode & 0o777).toBe(0o600);
});

test('bad input is refused before any check', async () => {
  await Promise.all([
    expectFailure(plenum('doctor', '--bundle', join(scratch, 'no/such.tar.gz')), "Can't write"),
    expectFailure(plenum('doctor', '--values', join(scratch, 'none.yaml')), "Can't read"),
  ]);
});

test('with no node it gives up at its timeout, and on Ctrl+C it removes what it made', async () => {
  const { stdout } = await plenum('doctor', '--timeout', '1s', '-o', 'json');
  expect(JSON.parse(stdout).findings).toContainEqual(
    expect.objectContaining({
      check: 'dns',
      result: 'unchecked',
      message: expect.stringContaining('No node took it'),
    }),
  );
  expect(await madeBy()).toEqual([]);

  const { child, exit } = start(['doctor', '-n', namespace]);
  await eventually(async () => expect((await madeBy()).map(({ kind }) => kind)).toContain('Pod'));
  const [job, ...owned] = await madeBy();
  expect(job).toMatchObject({
    spec: { parallelism: 0, activeDeadlineSeconds: 310, ttlSecondsAfterFinished: 0 },
  });
  for (const { metadata } of owned)
    expect(metadata.ownerReferences).toMatchObject([{ uid: job.metadata.uid }]);
  child.kill('SIGINT');
  await expectFailure(exit, 'Interrupted. Nothing is left behind.');
  expect(await madeBy()).toEqual([]);
});

test('before the install, restricted pods try the values, in a namespace that denies everything', async () => {
  const { client } = plane;
  await client.delete(kube.deployments, { namespace: 'plenum-system', name: 'plenum' });
  await k('label', 'namespace', namespace, 'pod-security.kubernetes.io/enforce=restricted');
  await client.create(kube.networkPolicies, {
    metadata: { namespace, name: 'deny' },
    spec: { podSelector: {}, policyTypes: ['Ingress', 'Egress'] },
  });
  const annotations = { 'storageclass.kubernetes.io/is-default-class': 'true' };
  await client.create(storageClasses, {
    metadata: { name: 'disk', annotations },
    provisioner: 'example.com/disk',
  });
  const login = { '.dockerconfigjson': '{"auths": {}}' };
  await client.create(kube.secrets, { metadata: { namespace, name: 'login' }, data: secretData(login) });
  const values = join(scratch, 'values.yaml');
  const network = { imageMirrors: { 'docker.io': 'mirror.example/hub' }, imagePullSecretName: 'login' };
  await writeFile(values, JSON.stringify({ network, registry: { repository: 'registry.example/plenum' } }));

  const { child, exit } = start([
    'doctor',
    '-n',
    namespace,
    '--plenum-namespace',
    namespace,
    '-f',
    values,
    '-o',
    'json',
  ]);
  const seen = new Map<string, Pod>();
  const policies = new Set<string>();
  await eventually(async () => {
    for (const pod of await client.list(kube.pods, { namespace })) {
      const role = pod.metadata.labels!['app.kubernetes.io/component'];
      if (seen.has(role)) continue;
      for (const { metadata } of await client.list(kube.networkPolicies, { namespace }))
        policies.add(metadata.name.split('-').at(-1)!);
      await setState(pod, stateOf(role, pod));
      seen.set(role, pod);
    }
    expect(child.exitCode).not.toBeNull();
  });

  const { code, stdout } = await exit;
  expect(outcomes(JSON.parse(stdout))).toMatchObject({
    operator: ['NotInstalled'],
    storage: ['ok', 'VolumesCannotGrow', 'ok'],
    images: ['ok', 'ok', 'ok', 'OptionalImageUnusable', 'ok', 'ImagesNotTried'],
    dns: ['ok'],
    policies: ['PoliciesNotEnforced'],
    store: ['StoreNotInstalled'],
    registry: ['PoliciesInTheWay'],
  });
  expect(stdout).toContain('address not allowed');
  expect(code).toBe(0);
  expect([...policies].toSorted()).toEqual(['client', 'deny', 'outbound', 'server']);
  for (const { spec } of seen.values())
    expect(spec).toMatchObject({
      imagePullSecrets: [{ name: 'login' }],
      containers: [{ image: expect.stringMatching(/^mirror/) }],
    });
  expect(await madeBy()).toEqual([]);

  // The bundler has rewritten the probe, which must still stand on its own.
  const [, source] = argumentsOf(seen.get('outbound')!.spec!.containers[0]);
  const { lookUp, targets } = await runProbe(
    { lookUp: 'localhost', targets: { own: { url: plane.connection.server } } },
    {},
    source,
  );
  expect([lookUp?.address, targets.own.error]).toEqual([expect.any(String), expect.stringContaining('CERT')]);
});

function stateOf(role: string, { spec }: Pod): object {
  const reports: Record<string, object> = {
    client: { peer: { allowed: { status: 200 }, deniedAnswers: true } },
    outbound: { lookUp: { address: '10.96.0.1' }, targets: { registry: { error: 'no answer in 10 s' } } },
  };
  if (role === 'server') return { running: {} };
  if (spec?.containers[0].image?.includes('valkey')) return { waiting: { reason: 'ErrImagePull' } };
  return { terminated: { exitCode: 0, message: JSON.stringify(reports[role]) } };
}

/** The API server proxies to no loopback address, so nothing is ever sent to this pod. */
function setState({ metadata }: Pod, state: object) {
  const container = { name: 'check', image: 'image', imageID: '', ready: false, restartCount: 0, state };
  return plane.client.patch(
    kube.pods,
    metadata,
    { status: { podIP: '127.0.0.1', containerStatuses: [container] } },
    'status',
  );
}
