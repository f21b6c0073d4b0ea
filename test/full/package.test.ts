import { beforeAll, describe, expect, test } from 'vitest';
import { airflow, soon } from '../support/airflow.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster } from '../support/local-cluster.ts';
import { packageContract, tidyDemo } from '../support/package-contract.ts';

beforeAll(tidyDemo);

describe('the package, installed from a git URL', () => {
  packageContract('a git URL');
});

test('history and keys survive stopping the whole local cluster', async () => {
  const kubernetes = await localCluster();
  const demo = airflow(kubernetes, 'default', 'demo');
  const stored = async () => [
    await demo.sql('select count(*) from dag_run'),
    await demo.secret('fernet-key', 'fernet-key'),
  ];
  const before = await stored();
  await output(kubernetes.plenum(['local', 'down']));
  await output(kubernetes.plenum(['local', 'up']));

  await soon(async () => expect(await stored()).toEqual(before));
  await soon(async () =>
    expect((await demo.api('GET', '/dags/hello/dagRuns')).total_entries).toBe(Number(before[0])),
  );
});
