// What the DAG server says of tasks that wait on a queue with no workers, on a real PostgreSQL.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { airflowTables, namespaceWith, runDagServer } from './dag-server.ts';

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

async function cluster() {
  const database = await postgres.createDatabase();
  const namespace = namespaceWith({ configMaps: { dags: { data: { 'a.py': 'a' } } } });
  const server = await runDagServer(database, namespace, { configMap: { name: 'dags' } });
  const post = (body) => server.request('/unserved-queues', { method: 'POST', body });
  const unserved = async (...served) => (await post(JSON.stringify(served))).json();
  return { database, post, unserved };
}

const none = { queues: [], queueCount: 0 };
const insert = 'INSERT INTO task_instance (dag_id, task_id, state, queue)';

test('only queued tasks count, each once, and only on queues that are not served', async () => {
  const { database, unserved } = await cluster();
  expect(await unserved('default')).toEqual(none);
  await database.query(airflowTables);
  const odd = `it's {"a", b}`;
  await database.query(
    `${insert} VALUES ('a', 'plain', 'queued', 'default'), ('a', 'mapped', 'queued', $1), ('a', 'mapped', 'queued', $1),
       ('a', 'runs', 'running', 'gpu'), ('a', 'later', 'scheduled', 'gpu'), ('a', 'blank', 'queued', NULL)`,
    [odd],
  );
  expect(await unserved('default')).toEqual({
    queues: [{ name: odd, tasks: ['a.mapped'], taskCount: 1 }],
    queueCount: 1,
  });
  expect(await unserved()).toMatchObject({ queueCount: 2 });
  expect(await unserved('default', odd)).toEqual(none);
  await database.query(`UPDATE task_instance SET state = 'failed' WHERE task_id = 'mapped'`);
  expect(await unserved('default')).toEqual(none);
});

test('a flood gives the first few by name, and the counts', async () => {
  const { database, unserved } = await cluster();
  await database.query(airflowTables);
  await database.query(
    `${insert} SELECT 'a', 't' || t, 'queued', 'q' || q FROM generate_series(9, 1, -1) q, generate_series(999, 100, -1) t`,
  );
  const tasks = ['a.t100', 'a.t101', 'a.t102'];
  expect(await unserved('q1')).toEqual({
    queues: ['q2', 'q3', 'q4', 'q5', 'q6'].map((name) => ({ name, tasks, taskCount: 900 })),
    queueCount: 8,
  });
});

test('a body that is no list of names is refused', async () => {
  const { post } = await cluster();
  for (const body of ['default', '{}', '[1]']) expect((await post(body)).status, body).toBe(400);
});
