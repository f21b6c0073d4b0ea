import { afterAll, beforeAll, expect, test } from 'vitest';
import { configMaps } from '../../src/kube/resources.ts';
import { soon } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { startPackageServer, type PackageServer } from '../support/package-server.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

let kubernetes: LocalKubernetes;
let server: PackageServer;
let cluster: SharedAirflow;

const store = (main: string | Buffer, others = {}) =>
  kubernetes.client.apply(configMaps, {
    metadata: { namespace: cluster.namespace, name: 'requirements' },
    data: others,
    binaryData: { 'requirements.txt': Buffer.from(main).toString('base64') },
  });
const expectFailure = (cause: RegExp) =>
  soon(async () => expect((await cluster.condition('DependenciesReady'))?.message).toMatch(cause));

beforeAll(async () => {
  kubernetes = await localCluster();
  server = await startPackageServer(kubernetes);
  const dependencies = {
    requirementsRef: { configMap: { name: 'requirements' } },
    repositories: { pip: server.repositories.pip },
  };
  cluster = await sharedAirflow(kubernetes, {
    dags: { 'nothing.py': '' },
    spec: { dependencies },
    wait: false,
  });
  await server.admit(cluster.namespace);
});
afterAll(async () => {
  await cluster?.respecify({});
  await server?.stop();
});

test('a conflict with Airflow’s own packages names both sides', async () => {
  await store('apache-airflow==2.10.5\n');
  await expectFailure(
    /the cluster's Airflow has apache-airflow==3\.[\d.]+; you ask for apache-airflow==2\.10\.5/,
  );
});

test('a line that pip can’t read is named', async () => {
  await store('# packages\nplenum-greeting=1.0\n');
  await expectFailure(/Invalid requirement: 'plenum-greeting=1\.0'/);
});

test('a wrong hash fails the build', async () => {
  await store(`plenum-greeting==1.0 --hash=${await server.hashOfGreeting('2.0')}\n`);
  await expectFailure(/DO NOT MATCH THE HASHES/);
});

test('a file as PowerShell saves it is installed, with its extras, markers, hashes and other files', async () => {
  const hash = await server.hashOfGreeting('1.0');
  const main = ['# Für alle', '-r base.txt', `plenum-absent==1 ; sys_platform == "win32" --hash=${hash}`, ''];
  await store(Buffer.from(`\uFEFF${main.join('\r\n')}`, 'utf16le'), {
    'base.txt': `plenum-greeting[loud]==1.0 \\\r\n    --hash=${hash}  # pinned\r\n`,
  });
  await cluster.reaches('DependenciesReady', 'Built');
  await cluster.reaches('Ready', 'Ready');
  const python = ['python', '-c', 'import plenum_greeting; print(plenum_greeting.TEXT)'];
  expect(await cluster.kubectl('exec', 'deploy/shared-dag-processor', '--', ...python)).toBe(
    'hello from 1.0\n',
  );
});

test('a file in the DAG source brings a commit’s package before its code, and a bad one is held', async () => {
  await cluster.repository.commit({ 'requirements.txt': '# none yet\n' });
  await cluster.plenum('dags', 'sync', 'shared');
  const dependencies = { requirementsRef: { dagSource: {} }, repositories: { pip: server.repositories.pip } };
  await cluster.respecify({ trustDagAuthors: true, dependencies });
  await cluster.reaches('DependenciesReady', 'NoDependencies');
  await cluster.reaches('Ready', 'Ready');

  const dag =
    'from airflow.sdk import DAG\nfrom plenum_greeting import TEXT\ndag = DAG("greeted", description=TEXT)\n';
  await cluster.repository.commit({ 'requirements.txt': 'plenum-absent\n', 'greeted.py': dag });
  await expect(cluster.plenum('dags', 'sync', 'shared')).rejects.toThrow(
    /requirements\.txt[^]*plenum-absent/,
  );
  expect((await cluster.get()).status?.phase).toBe('Ready');

  await cluster.repository.commit({
    'requirements.txt': '-r pins/all.txt\n',
    'pins/all.txt': 'plenum-greeting==2.0\n',
  });
  await cluster.plenum('dags', 'sync', 'shared');
  expect((await cluster.api('GET', '/dags/greeted')).description).toBe('hello from 2.0');
  expect((await cluster.get()).status?.dags?.importErrors).toEqual([]);
});
