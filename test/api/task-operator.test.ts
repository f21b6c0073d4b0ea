// TaskOperator's Python on a real API server, with the rights that the operator grants.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ensurePythonTools } from '../../scripts/python-tools.ts';
import * as kube from '../../src/kube/resources.ts';
import { run } from '../../src/local/run.ts';
import { packagePath } from '../../src/package-root.ts';
import { startPlatform } from './airflow-fixture.ts';

let platform, cluster, tools;

beforeAll(async () => {
  [platform, tools] = await Promise.all([startPlatform(), ensurePythonTools()]);
  await platform.runOperator();
  cluster = await platform.readyCluster();
});

afterAll(() => platform?.stop());

test.for([
  ['triggerer', 'create pods --subresource=exec'],
  ['task', 'get secrets'],
  ['task', 'delete tasks.plenum.dev'],
  ['task', 'patch tasks.plenum.dev --subresource=status'],
  ['task', 'create pods --namespace=default'],
  ['triggerer', 'create pods'],
  ['triggerer', 'create tasks.plenum.dev'],
])('the %s account may not %s', async ([account, request]) => {
  const as = `--as=system:serviceaccount:${cluster.namespace}:demo-${account}`;
  const { stdout } = await platform.plane.kubectl([
    'auth',
    'can-i',
    as,
    '-n',
    cluster.namespace,
    ...request.split(' '),
  ]);
  expect(stdout.trim()).toBe('no');
});

test("a task may run commands only in its own cluster's XCom sidecars, and an admin anywhere", async () => {
  const { namespace } = cluster;
  const securityContext = {
    runAsNonRoot: true,
    seccompProfile: { type: 'RuntimeDefault' },
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
  };
  const containers = ['base', 'airflow-xcom-demo', 'airflow-xcom-other'].map((name) => ({
    name,
    image: 'any',
    securityContext,
  }));
  await platform.plane.client.create(kube.pods, {
    metadata: { namespace, name: 'target' },
    spec: { containers },
  });
  const exec = async (container, ...as) =>
    (await platform.plane.kubectl(['exec', '-n', namespace, 'target', '-c', container, ...as, '--', 'true']))
      .stderr;
  const asTask = `--as=system:serviceaccount:${namespace}:demo-task`;

  // The pod has no node, which the API server finds only after it has admitted the request.
  const admitted = 'does not have a host assigned';
  expect([await exec('airflow-xcom-demo', asTask), await exec('base')]).toEqual([
    expect.stringContaining(admitted),
    expect.stringContaining(admitted),
  ]);
  for (const container of ['base', 'airflow-xcom-other'])
    expect(await exec(container, asTask)).toContain('only in the XCom sidecars');
});

test('the operator, its trigger and the sweep do their work with those accounts', async () => {
  const { plane } = platform;
  const { namespace } = cluster;
  const accounts = await mkdtemp(join(tmpdir(), 'plenum-accounts-'));
  onTestFinished(() => rm(accounts, { recursive: true }));

  await plane.client.create(kube.serviceAccounts, { metadata: { namespace, name: 'nobody' } });
  const holders = {
    task: [namespace, 'demo-task'],
    triggerer: [namespace, 'demo-triggerer'],
    nobody: [namespace, 'nobody'],
    queue: ['plenum-system', 'plenum'],
  };
  for (const [role, account] of Object.entries(holders)) {
    const connection = await plane.connectAs(...account);
    const files = { token: connection.token, namespace, 'ca.crt': (await connection.credentials()).ca };
    await mkdir(join(accounts, role));
    for (const [name, content] of Object.entries(files)) await writeFile(join(accounts, role, name), content);
  }

  const { hostname, port } = new URL(plane.connection.server);
  const given = (await cluster.templates()).task.spec.containers[0].env.filter(({ name }) =>
    name.startsWith('PLENUM_CLUSTER'),
  );
  const variables = [
    ...given.map(({ name, value }) => `${name}=${value}`),
    `KUBERNETES_SERVICE_HOST=${hostname}`,
    `KUBERNETES_SERVICE_PORT=${port}`,
    `ACCOUNTS=${accounts}`,
    `AIRFLOW_HOME=${join(accounts, 'airflow')}`,
  ];
  const settings = ['-q', '--tb=short', '-p', 'no:cacheprovider', '-c', packagePath('python/pyproject.toml')];
  const pytest = [join(tools, 'pytest'), ...settings, packagePath('test/api/task-operator')];
  expect(await run(['env', ...variables, ...pytest])).toMatch(/\d+ passed/);
});
