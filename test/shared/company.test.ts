// What a company brings to the shared cluster: plugins, a library, a secrets backend, connections and its own host.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { folderToConfigMap } from '../../src/dag-files/folder-config-map.ts';
import { configMaps } from '../../src/kube/resources.ts';
import { packagePath } from '../../src/package-root.ts';
import { putSecret, soon } from '../support/airflow.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

let kubernetes: LocalKubernetes;
let team: SharedAirflow;

const folder = packagePath('test/shared/company');
const spec = {
  ingress: { host: 'corp.plenum.localhost' },
  plugins: { configMapRef: { name: 'plugins' } },
  connections: [{ id: 'warehouse', secretRef: { name: 'warehouse', key: 'uri' } }],
  variables: { region: 'eu' },
  pools: [{ name: 'heavy', slots: 4 }],
  env: [{ name: 'PYTHONPATH', valueFrom: { configMapKeyRef: { name: 'in-house', key: 'path' } } }],
  config: {
    secrets: {
      backend: 'airflow.secrets.local_filesystem.LocalFilesystemBackend',
      backend_kwargs: JSON.stringify({ variables_file_path: '/corp/variables.env' }),
    },
  },
  podTemplate: {
    spec: {
      volumes: [{ name: 'corp', configMap: { name: 'in-house' } }],
      containers: [{ name: 'base', volumeMounts: [{ name: 'corp', mountPath: '/corp' }] }],
    },
  },
  executor: { kubernetes: { warmPods: 1 } },
};

beforeAll(async () => {
  kubernetes = await localCluster();
  const dags = { 'company.py': readFileSync(`${folder}/dag.py`, 'utf8') };
  team = await sharedAirflow(kubernetes, { dags, spec, wait: false });
  const { namespace } = team;
  const { annotations, data } = await folderToConfigMap(`${folder}/plugins`);
  const library = {
    path: '/corp',
    'in_house.py': 'NAME = "in-house"',
    'variables.env': 'from_backend=vault',
  };
  await putSecret(kubernetes, namespace, 'warehouse', { uri: 'postgres://first:hunter2@db/dw\n' });
  await kubernetes.client.apply(configMaps, { metadata: { namespace, name: 'in-house' }, data: library });
  await kubernetes.client.apply(configMaps, { metadata: { namespace, name: 'plugins', annotations }, data });
  await team.reaches('Ready', 'Ready');
});

test('a task at the company’s own host finds its plugin, trigger, policy, library, backend and connection', async () => {
  expect((await team.get()).status?.apiServerURL).toMatch(/^https:\/\/corp\.plenum\.localhost:/);
  const run = await team.trigger('company', randomUUID());
  expect(await run.end()).toBe('success');
  expect(await run.xcom('witness')).toEqual({
    triggerer: expect.stringMatching(/^shared-triggerer-/),
    motto: 'first motto',
    library: 'in-house',
    login: 'first',
    region: 'eu',
    backend: 'vault',
  });
  expect(await team.api('GET', '/dags/company/tasks/witness')).toMatchObject({ owner: 'set-by-policy' });
  expect(await team.api('GET', '/plugins/importErrors')).toMatchObject({ import_errors: [] });
});

test('a connection follows its Secret, and only what the spec made goes with it', async () => {
  const byHand = randomUUID();
  await team.api('POST', '/variables', { key: byHand, value: 'mine' });
  await putSecret(kubernetes, team.namespace, 'warehouse', {
    uri: '{"conn_type": "postgres", "login": "second"}',
  });
  await soon(async () =>
    expect(await team.api('GET', '/connections/warehouse')).toMatchObject({ login: 'second' }),
  );
  expect(await team.api('GET', '/pools/heavy')).toMatchObject({ slots: 4 });

  await putSecret(kubernetes, team.namespace, 'warehouse', { uri: 'a://b://c://me:hunter2@db' });
  expect(await team.reaches('DeclarationsApplied', 'InvalidConnection')).not.toContain('hunter2');
  expect(await team.plenum('logs', 'shared', 'api-server')).not.toContain('hunter2');

  await team.edit({ connections: null, variables: null, pools: null });
  await team.reaches('DeclarationsApplied', 'NothingDeclared');
  for (const path of ['/connections/warehouse', '/variables/region', '/pools/heavy'])
    await expect(team.api('GET', path)).rejects.toThrow('404');
  expect(await team.api('GET', `/variables/${byHand}`)).toMatchObject({ value: 'mine' });
});

test('a declared user logs in with its role and its Secret’s password, until it leaves the spec', async () => {
  const logIn = (password: string) => team.https('POST', '/auth/token', { username: 'declared', password });
  const statusOf = async (path: string, token: string) =>
    (await team.https('GET', `/api/v2${path}`, undefined, { authorization: `Bearer ${token}` })).status;
  const user = { username: 'declared', role: 'Viewer', passwordSecretRef: { name: 'passwords', key: 'a' } };
  await putSecret(kubernetes, team.namespace, 'passwords', { a: 'first hunter2\n' });
  await team.edit({ users: [user] });
  await team.reaches('DeclarationsApplied', 'Applied');
  const token = JSON.parse((await logIn('first hunter2')).body).access_token;
  expect([await statusOf('/dags', token), await statusOf('/connections', token)]).toEqual([200, 403]);

  await team.edit({ users: [{ ...user, role: 'Op' }] });
  await putSecret(kubernetes, team.namespace, 'passwords', { a: 'second hunter2' });
  await soon(async () => expect((await logIn('second hunter2')).status).toBe(201));
  expect((await logIn('first hunter2')).status).toBe(401);
  expect(await statusOf('/connections', token)).toBe(200);
  expect(await team.plenum('logs', 'shared', 'api-server')).not.toContain('hunter2');

  await team.edit({ users: null });
  await team.reaches('DeclarationsApplied', 'NothingDeclared');
  expect((await logIn('second hunter2')).status).toBe(401);
  expect([401, 403]).toContain(await statusOf('/dags', token));
});

test('the operator’s route takes only its token, and is not at the public address', async () => {
  const put = `curl -s -o /dev/null -w %{http_code} -X PUT -d {} localhost:8080/plenum/declared`.split(' ');
  const { stdout } = await kubernetes.kubectl([
    '-n',
    team.namespace,
    'exec',
    'deploy/shared-api-server',
    '--',
    ...put,
  ]);
  expect(stdout).toBe('401');
  expect((await team.https('PUT', '/plenum/declared', {})).status).toBe(405);
});
