// A quick slice of test/conformance, which needs nothing but the default manifest and kept logs.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { cases } from '../conformance/cases/index.ts';
import { conform } from '../conformance/conform.ts';
import { asSystem } from '../conformance/systems/plenum.ts';
import { repositoryFiles, type System } from '../conformance/systems/system.ts';
import { localCluster } from '../support/local-cluster.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

const slice = ['pod_operator_evicted', 'dag_callbacks', 'out_of_memory', 'pod_operator'];
const files = ['witness.py', 'edition.py', 'flow.py', 'interrupted.py', 'pod_operator.py'];

const connection = new AbortController();
let cluster: SharedAirflow;
let system: System;

beforeAll(async () => {
  const kubernetes = await localCluster();
  const dags = Object.fromEntries(files.map((name) => [name, repositoryFiles[`dags/${name}`]!]));
  cluster = await sharedAirflow(kubernetes, { dags });
  system = await asSystem(kubernetes, cluster, 'kubernetes', connection.signal);
});
afterAll(() => connection.abort());

conform(
  cases.filter(({ name }) => slice.includes(name)),
  () => system,
);

test('the CLI says why a task died', async () => {
  const run = ['run', 'shared', 'killed_with_supervisor', '--wait', '-n', cluster.namespace];
  expect((await system.kubernetes.plenum(run)).stderr).toContain(
    "The task's container was killed by SIGKILL.",
  );
});
