import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { airflow, restricted } from '../support/airflow.ts';
import { folderOf } from '../support/gated-project.ts';
import { localCluster } from '../support/local-cluster.ts';

test('the project that init writes is deployed, checked and run as it is', async () => {
  const kubernetes = await localCluster();
  const cluster = airflow(kubernetes, await kubernetes.createNamespace('init', restricted), 'shop');
  const folder = join(await folderOf({}), 'shop');
  const dags = join(folder, 'dags');
  await cluster.plenum('init', folder);
  await cluster.kubectl('apply', '-k', folder);
  // Before the first push, as in a first pull request.
  const broken = await folderOf({ 'a.py': 'from airflow.sdk import DAG, absent\n' });
  await expect(cluster.plenum('dags', 'check', 'shop', broken)).rejects.toThrow('ImportError');
  await cluster.plenum('dags', 'push', 'shop', dags);
  await cluster.reaches('Ready', 'Ready');
  await cluster.reaches('DependenciesReady', 'NoDependencies');
  await cluster.plenum('dags', 'check', 'shop', dags);
  await cluster.plenum('run', 'shop', 'hello', '--wait');

  const file = join(dags, 'hello.py');
  await writeFile(file, `${await readFile(file, 'utf8')}\nglobals().clear()\n`);
  await expect(cluster.plenum('dags', 'check', 'shop', dags)).rejects.toThrow(
    'gate.tests exited with code 1',
  );
  await cluster.plenum('delete', 'shop', '--yes', '--no-wait');
});
