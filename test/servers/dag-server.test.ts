import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { folderToConfigMap } from '../../src/dag-files/folder-config-map.ts';
import { systemClock } from '../../src/kube/clock.ts';
import { maxBytecodeBytes, maxImportErrorLength } from '../../src/programs/dag-server/protocol.ts';
import { Database } from '../../src/programs/dag-server/store/database.ts';
import { migrate } from '../../src/programs/dag-server/store/schema.ts';
import { SnapshotStore } from '../../src/programs/dag-server/store/snapshots.ts';
import { decodeData } from '../../src/storage/secrets.ts';
import { applyChanges } from '../support/loopback-git.ts';
import { startPostgres } from '../support/postgres.ts';
import { airflowTables, namespaceWith, runDagServer, testFolder } from './dag-server.ts';
import { sourceContract } from './source-contract.ts';

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

const origin = { configMap: { name: 'dags' } };
const pollOptions = { timeout: 30_000 };

async function cluster(data = { 'a.py': 'a' }, options = {}) {
  const database = await postgres.createDatabase();
  const namespace = namespaceWith({ configMaps: { dags: { data } } });
  const server = await runDagServer(database, namespace, origin, options);
  const push = (next) => {
    namespace.configMaps.dags = { data: next };
    return server.sync();
  };
  return { database, namespace, server, push, first: await server.sync() };
}

/** Makes the next read of a ConfigMap see it as it is then, but answer only once released. */
function holdNextRead(namespace) {
  const { configMap } = namespace;
  return new Promise<() => void>((held) => {
    namespace.configMap = async (name) => {
      namespace.configMap = configMap;
      const content = await configMap(name);
      await new Promise<void>((release) => held(release));
      return content;
    };
  });
}

describe('a ConfigMap source', () => {
  sourceContract(async () => {
    const [folder, namespace] = [await testFolder(), namespaceWith()];
    const write = async (changes) => {
      await applyChanges(folder, changes);
      const { data, binaryData, annotations } = await folderToConfigMap(folder);
      namespace.configMaps.dags = { data: { ...data, ...decodeData(binaryData) }, annotations };
    };
    return { origin, namespace, write, database: await postgres.createDatabase() };
  });

  test('a script is executable', async () => {
    const { server } = await cluster({ 'run.sh': '#!/bin/sh' });
    expect(await server.files()).toEqual({ 'run.sh': { executable: '#!/bin/sh' } });
  });

  test.each([
    ['{"a.py": "../a.py"}', 'UnsafePath', '"../a.py"'],
    ['{"a.py": "b.py"}', 'UnsafePath', '"b.py" names two things'],
    ['{"a.py": 1}', 'InvalidSource', 'plenum.dev/paths'],
    ['a.py: b', 'InvalidSource', 'plenum.dev/paths'],
  ])('the paths %s are refused', async (paths, reason, words) => {
    const { server, namespace } = await cluster({ 'a.py': 'a', 'b.py': 'b' });
    namespace.configMaps.dags.annotations = { 'plenum.dev/paths': paths };
    expect((await server.sync()).problem).toMatchObject({ reason, message: expect.stringContaining(words) });
  });
});

describe('HTTP', () => {
  test('each route takes only the tokens meant for it', async () => {
    const { server, first } = await cluster();
    const answers = (method, path) =>
      Promise.all(
        ['', 'wrong', 'read', 'control'].map(
          async (token) =>
            (await server.request(path, { method, token, body: method === 'PUT' ? 'x' : null })).status,
        ),
      );
    expect(await answers('GET', '/healthz')).toEqual([200, 200, 200, 200]);
    expect(await answers('GET', '/bundles/dags/current')).toEqual([401, 401, 200, 200]);
    expect(await answers('GET', `/bundles/dags/versions/${first.version}`)).toEqual([401, 401, 200, 200]);
    expect(await answers('GET', '/bytecode/key')).toEqual([401, 401, 404, 404]);
    expect(await answers('PUT', '/bytecode/key')).toEqual([401, 401, 401, 204]);
    expect(await answers('HEAD', '/bytecode/key')).toEqual([401, 401, 200, 200]);
    expect(await answers('GET', '/running-tasks')).toEqual([401, 401, 401, 200]);
    expect(await answers('POST', '/unserved-queues')).toEqual([401, 401, 401, 400]);
    expect(await answers('GET', '/status')).toEqual([401, 401, 401, 200]);
    expect(await answers('POST', '/sync')).toEqual([401, 401, 401, 200]);
  });

  test('an unknown bundle or version is not found', async () => {
    const { server, first } = await cluster();
    for (const path of [
      'other/current',
      `other/versions/${first.version}`,
      `dags/versions/${'0'.repeat(64)}`,
      'dags/versions/%00',
    ])
      expect((await server.request(`/bundles/${path}`)).status).toBe(404);
  });

  test('a sync on request sees a change made after the running sync had read the source', async () => {
    const { server, namespace, push } = await cluster();
    const held = holdNextRead(namespace);
    const running = server.sync();
    const release = await held;
    const requested = push({ 'a.py': 'new' });
    await server.request('/healthz');
    release();
    await running;
    expect(await server.files((await requested).version)).toEqual({ 'a.py': 'new' });
  });

  test('a long poll waits for a change, and ends when the server stops', async () => {
    let polls = 0;
    const sleep = (ms, signal) => {
      if (ms === 25_000) polls++;
      return systemClock.sleep(ms === 25_000 ? 3_600_000 : ms, signal);
    };
    const { server, push } = await cluster(undefined, { clock: { ...systemClock, sleep } });
    const poll = server.json(`/status?after=${(await server.json('/status?after=stale')).etag}`);
    await expect.poll(() => polls, pollOptions).toBe(1);
    await server.sync();
    const { version } = await push({ 'a.py': 'new' });
    const changed = await poll;
    expect(changed.sources[0].version).toBe(version);

    const last = server.json(`/status?after=${changed.etag}`);
    await expect.poll(() => polls, pollOptions).toBe(2);
    await server.stop();
    expect((await last).etag).toBe(changed.etag);
  });

  test("status has the bundle's DAG count, and the end of its first import errors", async () => {
    const { server, database, first } = await cluster();
    expect(first).toMatchObject({ count: 0, importErrors: [] });
    await database.query(`${airflowTables}
      INSERT INTO dag VALUES ('a', false, 'dags'), ('b', false, 'dags'), ('c', true, 'dags'), ('d', false, 'other');
      INSERT INTO import_error (filename, bundle_name, stacktrace)
        SELECT n || '.py', 'dags', repeat('frame ', 500) || E'NameError: é\\n' FROM generate_series(1, 9) n
        UNION SELECT '0.py', 'other', 'not ours'`);
    await expect.poll(async () => (await server.status()).count, pollOptions).toBe(2);
    const { importErrors, importErrorCount } = await server.status();
    expect(importErrorCount).toBe(9);
    expect(importErrors.map(({ file }) => file)).toEqual(['1.py', '2.py', '3.py', '4.py', '5.py']);
    expect(importErrors[0].message).toMatch(/^\.\.\..*frame NameError: é$/);
    expect(importErrors[0].message).toHaveLength(maxImportErrorLength);
  });

  test('bytecode outlasts a restart, and only the newest four keys are kept', async () => {
    const { server, database, namespace } = await cluster();
    const bodies = {
      one: randomBytes(10),
      two: randomBytes(3_000_000),
      three: randomBytes(10),
      four: randomBytes(1),
      five: randomBytes(1),
    };
    for (const [key, body] of Object.entries(bodies))
      await server.request(`/bytecode/${key}`, { method: 'PUT', body });

    const next = await runDagServer(database, namespace, origin);
    expect((await next.request('/bytecode/one')).status).toBe(404);
    for (const key of ['two', 'three'])
      expect(
        Buffer.from(await (await next.request(`/bytecode/${key}`)).arrayBuffer()).equals(bodies[key]),
      ).toBe(true);
    expect(await database.query('SELECT DISTINCT key FROM plenum.cache')).toHaveLength(4);
    expect(await next.files()).toEqual({ 'a.py': 'a' });
  });

  test('bytecode over the limit, or under a bad key, is refused', async () => {
    const { server } = await cluster();
    const mebibyte = Buffer.alloc(2 ** 20);
    async function* body() {
      for (let sent = 0; sent <= maxBytecodeBytes; sent += mebibyte.length) yield mebibyte;
    }
    expect(
      (await server.request('/bytecode/big', { method: 'PUT', body: body(), duplex: 'half' })).status,
    ).toBe(413);
    expect((await server.request('/bytecode/big')).status).toBe(404);
    expect((await server.request('/bytecode/a%2Fb', { method: 'PUT', body: 'x' })).status).toBe(400);
  });
});

describe('failures', () => {
  test('a broken source stops no other, and recovers without a sync request', async () => {
    const namespace = namespaceWith({ configMaps: { other: { data: { 'b.py': 'b' } } } });
    const sources = [origin, { name: 'other', configMap: { name: 'other' } }];
    const server = await runDagServer(await postgres.createDatabase(), namespace, sources);
    const [broken, sound] = (await server.json('/sync', { method: 'POST' })).sources;
    expect(broken.problem.reason).toBe('ConfigMapNotFound');
    expect((await server.request('/bundles/dags/current')).status).toBe(404);
    expect(await server.json('/bundles/other/current')).toEqual({ version: sound.version });

    namespace.configMaps.dags = { data: { 'a.py': 'a' } };
    await expect.poll(async () => (await server.status()).problem, pollOptions).toBeUndefined();
    expect(await server.files()).toEqual({ 'a.py': 'a' });
  });

  test('a restart changes nothing in the status, and serves the last snapshot while the source is gone', async () => {
    const { server, database, namespace } = await cluster();
    await database.query(`UPDATE plenum.pointer SET synced_at = '2020-01-02T03:04:05Z'`);
    const before = await server.json('/sync', { method: 'POST' });
    await server.stop();

    const second = await runDagServer(database, namespace, origin);
    // It is ready before it has read the source, and the etag tells whether it has.
    const after = await second.json('/sync', { method: 'POST' });
    expect(after.etag).toBe(before.etag);
    expect(after.sources[0].syncedAt).toBe('2020-01-02T03:04:05Z');
    await second.stop();

    const third = await runDagServer(database, namespaceWith(), origin);
    expect((await third.sync()).problem.reason).toBe('ConfigMapNotFound');
    expect(await third.files()).toEqual({ 'a.py': 'a' });
  });

  test('with the database down, a running server serves from disk and a new one waits', async () => {
    const { server, database, namespace, push } = await cluster();
    await server.files();
    const late = await postgres.whileDown(async () => {
      expect((await push({ 'a.py': 'new' })).problem).toMatchObject({
        reason: 'DatabaseUnavailable',
        needsPerson: false,
      });
      expect(await server.files()).toEqual({ 'a.py': 'a' });
      const waiting = await runDagServer(database, namespace, origin, { waitForReady: false });
      const statuses = ['/healthz', '/readyz', '/bundles/dags/current'].map(
        async (path) => (await waiting.request(path)).status,
      );
      expect(await Promise.all(statuses)).toEqual([200, 503, 503]);
      return waiting;
    });
    await late.ready();
    expect((await server.sync()).problem).toBeUndefined();
    expect(await late.files()).toEqual({ 'a.py': 'new' });
  });

  test('a database that comes back empty is filled again', async () => {
    const { database, first } = await cluster();
    await database.query('DROP SCHEMA plenum CASCADE');
    const stored = () => database.query('SELECT version FROM plenum.pointer').catch(() => []);
    await expect.poll(stored, pollOptions).toEqual([{ version: first.version }]);
  });

  test('a store written by a later release is left alone, and the log says why', async () => {
    const { server, database, namespace } = await cluster();
    await server.stop();
    await database.query('UPDATE plenum.format SET version = 99');
    const older = await runDagServer(database, namespace, origin, { waitForReady: false });
    await expect.poll(older.log, pollOptions).toContain('has format 99');
    expect((await older.request('/readyz')).status).toBe(503);
  });
});

describe('two servers in a rollout', () => {
  test('a slow one never puts back an older state', async () => {
    const { server: slow, database, namespace } = await cluster();
    const quick = await runDagServer(database, namespace, origin);
    await quick.sync();
    namespace.configMaps.dags = { data: { 'a.py': 'older' } };
    const held = holdNextRead(namespace);
    const slowSync = slow.sync();
    const release = await held;
    namespace.configMaps.dags = { data: { 'a.py': 'newer' } };
    const { version } = await quick.sync();
    release();
    expect((await slowSync).version).toBe(version);
    expect(await slow.files()).toEqual({ 'a.py': 'newer' });
  });

  test('the old one yields to new settings, and takes over again if it outlives the new one', async () => {
    let skipped = 0;
    const clock = { ...systemClock, now: () => Date.now() + skipped };
    const { server: old, database, namespace } = await cluster(undefined, { clock });
    namespace.configMaps.next = { data: { 'a.py': 'next' } };
    const next = await runDagServer(database, namespace, { configMap: { name: 'next' } });
    await next.sync();
    await old.sync();
    expect(await old.files()).toEqual({ 'a.py': 'next' });

    await next.stop();
    skipped = 3 * 60_000;
    await old.sync();
    expect(await old.files()).toEqual({ 'a.py': 'a' });
  });
});

describe('the store', () => {
  function prune({ uri }, graceSeconds = 0) {
    const database = new Database(uri);
    onTestFinished(() => database.close());
    return new SnapshotStore(database, { maxBytes: 2 ** 30, graceSeconds, keptLive: 1 }).prune();
  }
  const storedBytes = async (database) =>
    (await database.query('SELECT sum(length(data))::integer AS bytes FROM plenum.chunk'))[0].bytes;

  test('each distinct file is kept once', async () => {
    const model = randomBytes(700_000);
    const { database, push } = await cluster({ 'a.bin': model, 'b.bin': model });
    await push({ 'c.bin': model, 'a.py': 'a' });
    expect(await storedBytes(database)).toBe(700_001);
  });

  test('a run on a snapshot that changed only a helper keeps its code through a prune, a day later', async () => {
    const { database, namespace, push, first } = await cluster({ 'dag.py': 'dag', 'helper.py': '1' });
    await database.query(airflowTables);
    await database.query(`INSERT INTO dag_version VALUES ('dags', $1)`, [first.version]);
    const helperOnly = await push({ 'dag.py': 'dag', 'helper.py': '2' });
    await database.query(`INSERT INTO dag_run VALUES ('manual', $1), ('unversioned', NULL)`, [
      helperOnly.version,
    ]);
    const unused = await push({ 'dag.py': 'dag', 'helper.py': '3' });
    await push({ 'dag.py': 'dag', 'helper.py': '4' });
    await database.query(`UPDATE plenum.snapshot SET retired_at = retired_at - interval '1 day'`);

    expect(await prune(database, 3600)).toBe(1);
    expect(await storedBytes(database)).toBe('dag124'.length);
    const uncached = await runDagServer(database, namespace, origin);
    expect(await uncached.files(helperOnly.version)).toEqual({ 'dag.py': 'dag', 'helper.py': '2' });
    await expect(uncached.files(unused.version)).rejects.toThrow('404');
  });

  test('a snapshot stays while it is current, in its grace period, or named by any of the four tables', async () => {
    const { database, push, first } = await cluster();
    const { version } = await push({ 'a.py': 'retired' });
    expect((await push({ 'a.py': 'a' })).version).toBe(first.version);
    expect(await prune(database), "before Airflow's tables exist").toBe(0);
    await database.query(airflowTables);
    expect(await prune(database, 3600)).toBe(0);
    for (const table of ['dag_run', 'dag_version', 'dag', 'dag_bundle']) {
      const column = table === 'dag_bundle' ? 'version' : 'bundle_version';
      await database.query(`INSERT INTO ${table} (${column}) VALUES ($1)`, [version]);
      expect(await prune(database), table).toBe(0);
      await database.query(`DELETE FROM ${table}`);
    }
    expect(await prune(database)).toBe(1);
    expect(await database.query('SELECT version FROM plenum.snapshot')).toEqual([{ version: first.version }]);
  });

  test('an old DAG version keeps its snapshot only while a run or a task instance uses it', async () => {
    const { database, push, first } = await cluster();
    const second = await push({ 'a.py': 'second' });
    await database.query(airflowTables);
    const [{ id }] = await database.query(
      `INSERT INTO dag_version VALUES ('dags', $1, gen_random_uuid(), 'a', 1), ('dags', $2, gen_random_uuid(), 'a', 2) RETURNING id`,
      [first.version, second.version],
    );
    for (const [table, column] of [
      ['dag_run', 'created_dag_version_id'],
      ['task_instance', 'dag_version_id'],
    ]) {
      await database.query(`INSERT INTO ${table} (${column}) VALUES ($1)`, [id]);
      expect(await prune(database), table).toBe(0);
      await database.query(`DELETE FROM ${table}`);
    }
    expect(await prune(database)).toBe(1);
  });

  test('a database keeps one id from when it has Airflow’s tables', async () => {
    const { database, namespace, server } = await cluster();
    const seenBy = async (each) => (await each.json('/sync', { method: 'POST' })).database;
    expect(await seenBy(server)).toEqual({ historyId: null });
    await database.query(`${airflowTables} CREATE TABLE alembic_version ()`);
    await expect.poll(() => seenBy(server), pollOptions).toEqual({ historyId: expect.any(String) });
    expect(await seenBy(await runDagServer(database, namespace, origin))).toEqual(await seenBy(server));
  });

  test('a full store refuses a snapshot whole, and takes it once an old one may go', async () => {
    const { server, database, push } = await cluster(
      { 'a.bin': randomBytes(40_000) },
      { storeMaxBytes: 100_000 },
    );
    await database.query(airflowTables);
    const { version } = await push({ 'a.bin': randomBytes(40_000) });
    expect(await push({ 'a.bin': randomBytes(40_000) })).toMatchObject({
      version,
      problem: { reason: 'StoreFull', needsPerson: true },
    });
    expect(await storedBytes(database)).toBe(80_000);

    await database.query(`UPDATE plenum.snapshot SET retired_at = retired_at - interval '1 day'`);
    expect((await server.sync()).version).not.toBe(version);
    expect(await storedBytes(database)).toBe(80_000);
  });

  test('a connection that has looked for the schema before finds it once another has made it', async () => {
    const database = await postgres.createDatabase();
    const late = new pg.Client(database.uri);
    await late.connect();
    onTestFinished(() => late.end());
    await late.query(
      "BEGIN; SELECT to_regnamespace('plenum') IS NOT NULL, to_regclass('plenum.format') IS NOT NULL",
    );
    await database.query('CREATE SCHEMA plenum');

    await migrate({ query: async (text, values) => (await late.query(text, values)).rows });
    await late.query('COMMIT');
    expect(await database.query('SELECT FROM plenum.format WHERE version > 0')).toHaveLength(1);
  });

  test('a store in format 1 opens', async () => {
    const database = await postgres.createDatabase();
    await database.query(await readFile(new URL('store-format-1.sql', import.meta.url), 'utf8'));
    const server = await runDagServer(database, namespaceWith(), origin);
    expect(await server.files()).toEqual({
      'run.sh': { executable: '#!' },
      'lib/two-chunks.txt': `${'x'.repeat(2 ** 18)}end`,
      'link.txt': { link: 'lib/two-chunks.txt' },
    });
    expect(await (await server.request('/bytecode/python')).text()).toBe('#!');
  });
});
