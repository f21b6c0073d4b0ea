import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { debian } from '../../src/local/images/catalog.ts';
import { addImage } from '../../src/local/index.ts';
import { plenumNamespace } from '../../src/local/local-cluster.ts';
import { folderOf } from '../support/gated-project.ts';
import { k, pod, soon } from '../support/plain-pods.ts';

test('the Airflow and PostgreSQL images work together under an arbitrary uid', async () => {
  const spec = { securityContext: { runAsUser: 1000710000, runAsGroup: 0 } };
  const env = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
  const database = await pod(
    'database',
    {
      image: 'postgres:17',
      args: ['postgres', '-c', 'max_connections=33'],
      env: env({
        POSTGRES_USER: 'ann',
        POSTGRES_PASSWORD: 'secret',
        POSTGRES_DB: 'flow',
        PGDATA: '/tmp/data',
      }),
      readinessProbe: { exec: { command: ['pg_isready', '-h', '127.0.0.1', '-U', 'ann'] }, periodSeconds: 1 },
    },
    spec,
  );
  expect(await database('psql -U ann flow -Atc "show max_connections"')).toBe('33');

  const address = await k('get', 'pod/database', '-o=jsonpath={.status.podIP}');
  const script = 'whoami; python -c "import ldap, statsd"; airflow version; sleep 600';
  const airflow = await pod(
    'airflow',
    {
      image: 'apache/airflow:3.3.2-python3.12',
      args: ['bash', '-ec', script],
      env: env({ AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: `postgresql://ann:secret@${address}/flow` }),
    },
    spec,
  );
  await expect.poll(() => k('logs', 'airflow'), soon).toMatch(/^default\n(.*\n)*3\.3\.2$/);
  await expect(airflow('psql "$1"', `postgresql://ann:wrong@${address}/flow`)).rejects.toThrow(
    /authentication failed/,
  );
  expect(await airflow('find /home/airflow /usr/python -name "*.pyc" ! -user default | wc -l')).toBe('0');
});

test('no part of the object store connects to its master twice, which can leave it spinning', async () => {
  const log = await k('logs', '--namespace', plenumNamespace, 'plenum-object-store-0');
  expect(log).toContain('+ client .s3@');
  expect(log).not.toContain('redirected to leader');
});

test('builds that are asked for together take turns on the storage that they share', async () => {
  // Every build mounts this folder, so of two that overlap, one fails.
  const step = `RUN flock --nonblock /run/host/conda sleep 5 # ${randomUUID()}`;
  const folder = await folderOf({ Dockerfile: `ARG BASE\nFROM \${BASE}\n${step}\n` });
  const builds = ['test-first', 'test-second'].map((id) => addImage({ id, folder, base: debian }));
  expect(await Promise.allSettled(builds)).toMatchObject([{ status: 'fulfilled' }, { status: 'fulfilled' }]);
});
