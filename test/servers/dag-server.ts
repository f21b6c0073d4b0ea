// Runs the DAG server in this process, on a real database, with Secrets and ConfigMaps from memory.
import { lstat, mkdir, readdir, readFile, readlink, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { systemClock } from '../../src/kube/clock.ts';
import { until } from '../../src/local/until.ts';
import { startDagServer } from '../../src/programs/dag-server/server.ts';
import { exec, scratchFolder } from './daemon.ts';

const toBytes = (data) =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value)]));

/** Tests edit `secrets` and `configMaps` as a user would with kubectl. */
export function namespaceWith({ secrets = {}, configMaps = {} } = {}) {
  return {
    secrets,
    configMaps,
    secret: async (name) => secrets[name] && toBytes(secrets[name]),
    configMap: async (name) =>
      configMaps[name] && {
        data: toBytes(configMaps[name].data),
        annotations: configMaps[name].annotations ?? {},
      },
  };
}

export async function testFolder() {
  const folder = await scratchFolder('test');
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** The first source is named `dags`, unless it says otherwise. The server stops when the test ends. */
export async function runDagServer(database, references, sources, options = {}) {
  const { waitForReady = true, clock = systemClock, env = process.env, ...settings } = options;
  const folder = await testFolder();
  const shutdown = new AbortController();
  const logged = [];
  const { port, stopped } = await startDagServer(
    {
      namespace: 'default',
      databaseUri: database.uri,
      readToken: 'read',
      gateToken: 'gate',
      controlToken: 'control',
      storeMaxBytes: 2 ** 30,
      sources: [sources]
        .flat()
        .map((source) => ({ name: 'dags', intervalSeconds: 3600, maxBytes: 2 ** 30, ...source })),
      ...settings,
    },
    {
      references,
      folder,
      env,
      clock,
      log: pino({}, { write: (line) => logged.push(line) }),
      signal: shutdown.signal,
    },
    { port: 0, host: '127.0.0.1' },
  );
  const stop = () => {
    shutdown.abort();
    return stopped;
  };
  onTestFinished(stop);

  const request = (path, { token = 'control', ...init } = {}) =>
    fetch(`http://127.0.0.1:${port}${path}`, {
      ...init,
      headers: token ? { authorization: `Bearer ${token}` } : {},
    });
  const json = async (path, init?) => (await request(path, init)).json();
  const ready = () => until('the DAG server', async () => (await request('/readyz')).ok, { seconds: 30 });
  if (waitForReady) await ready();

  return {
    folder,
    request,
    json,
    ready,
    stop,
    log: () => logged.join(''),
    status: async () => (await json('/status')).sources[0],
    sync: async () => (await json('/sync', { method: 'POST' })).sources[0],
    /** Downloads a version, by default the current one, and unpacks it with the system's tar. */
    async files(version?) {
      version ??= (await json('/bundles/dags/current', { token: 'read' })).version;
      const response = await request(`/bundles/dags/versions/${version}`, { token: 'read' });
      if (!response.ok) throw new Error(`${response.status}: ${await response.text()}${logged.join('')}`);
      return unpack(Buffer.from(await response.arrayBuffer()));
    },
  };
}

/** Files as Latin-1 text, which loses no byte; executable ones as {executable}; links as {link}. */
async function unpack(archive: Buffer) {
  const folder = await testFolder();
  const root = join(folder, 'root');
  await writeFile(join(folder, 'dags.tar.gz'), archive);
  await mkdir(root);
  await exec(['tar', '-xzf', '../dags.tar.gz'], { cwd: root });
  const files = {};
  const walk = async (prefix) => {
    for (const name of await readdir(join(root, prefix))) {
      const [path, file] = [prefix + name, join(root, prefix, name)];
      const stats = await lstat(file);
      if (stats.isDirectory()) await walk(`${path}/`);
      else if (stats.isSymbolicLink()) files[path] = { link: await readlink(file) };
      else if (stats.mode & 0o100) files[path] = { executable: await readFile(file, 'latin1') };
      else files[path] = await readFile(file, 'latin1');
    }
  };
  await walk('');
  return files;
}

/** The columns of Airflow 3.1.8's tables that the DAG server reads. */
export const airflowTables = `
  CREATE TABLE dag (dag_id varchar(250), is_stale boolean, bundle_name varchar(250), bundle_version varchar(200), relative_fileloc varchar(2000));
  CREATE TABLE dag_run (run_id varchar(250), bundle_version varchar(250), created_dag_version_id uuid);
  CREATE TABLE task_instance (id uuid, dag_id text, task_id text, state text, start_date timestamptz, dag_version_id uuid, queue varchar(256));
  CREATE TABLE dag_version (bundle_name varchar(250), bundle_version varchar(250), id uuid, dag_id text, version_number integer);
  CREATE TABLE dag_bundle (name varchar(250), version varchar(200), active boolean DEFAULT true);
  CREATE TABLE import_error (id serial, filename varchar(1024), bundle_name varchar(250), stacktrace text);`;
