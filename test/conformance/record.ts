// Runs the cases on stock Airflow, and writes what it sees to stock/. Its arguments, such as 3.1.8-celery, narrow it.
import { writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { componentOf } from '../../src/api/labels.ts';
import { namespaces, pods } from '../../src/kube/resources.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster } from '../support/local-cluster.ts';
import type { Case, Observation } from './cases/case.ts';
import { cases, casesFor } from './cases/index.ts';
import { concurrentCases, play } from './play.ts';
import { recordPath, stockRecord } from './records.ts';
import { startStock } from './systems/stock.ts';
import { nameOf, variants, type System } from './systems/system.ts';

/** Nothing tells that a callback will never come, so the record is of what has happened this long after the case. */
const settlingMs = { together: 45_000, alone: 20_000 };

async function record(system: System): Promise<void> {
  const selected = casesFor(system);
  const waiting = selected.filter(({ alone }) => !alone);
  const played = new Map<Case, () => Promise<Observation>>();
  const start = async (item: Case, seconds: number) => {
    try {
      played.set(item, await play(system, item, { seconds, isStrict: false }));
      console.log(`${new Date().toISOString()} ${nameOf(system)}: played ${item.name}`);
    } catch (error) {
      console.error(`${item.name} could not be played, and is not recorded:`, error);
      process.exitCode = 1;
    }
  };
  const save = async (ms: number) => {
    await setTimeout(ms);
    const seen = stockRecord(system);
    for (const [{ name }, observe] of played) seen[name] = await observe();
    played.clear();
    const ordered = Object.fromEntries(cases.flatMap(({ name }) => (seen[name] ? [[name, seen[name]]] : [])));
    writeFileSync(recordPath(system), `${JSON.stringify(ordered, null, 2)}\n`);
  };

  const lane = async () => {
    for (let item; (item = waiting.shift());) await start(item, 420);
  };
  await Promise.all(Array.from({ length: concurrentCases }, lane));
  await save(played.size > 0 ? settlingMs.together : 0);
  for (const item of selected.filter(({ alone }) => alone)) {
    await start(item, item.name === 'big_log' ? 300 : 60);
    await save(settlingMs.alone);
    await recover(system);
  }
}

/** Replaces what crashed, so that the next case doesn't wait out its back-off. */
async function recover({ kubernetes: { client, kubectl }, namespace }: System): Promise<void> {
  for (const pod of await client.list(pods, { namespace })) {
    const crashed = pod.status?.containerStatuses?.[0]?.restartCount && componentOf(pod) !== 'api-server';
    if (crashed) await output(kubectl(['-n', namespace, 'delete', 'pod', pod.metadata.name]));
  }
  await output(
    kubectl(['-n', namespace, 'wait', '--timeout=5m', '--for=condition=Available', 'deployment', '--all']),
  );
}

const wanted = process.argv.slice(2);
const unknown = wanted.filter((name) => !variants.map(nameOf).includes(name));
if (unknown.length > 0)
  throw new Error(`Unknown: ${unknown.join(', ')}. Choose from ${variants.map(nameOf).join(', ')}.`);

const kubernetes = await localCluster();
for (const variant of variants.filter((each) => wanted.length === 0 || wanted.includes(nameOf(each)))) {
  const connection = new AbortController();
  const system = await startStock(kubernetes, variant, connection.signal);
  try {
    await record(system);
  } finally {
    connection.abort();
    // If Kubernetes finds a worker in a namespace that it deletes, it waits out that pod's whole grace period.
    for (const kind of ['deployments', 'pods'])
      await output(kubernetes.kubectl(['-n', system.namespace, 'delete', kind, '--all', '--grace-period=1']));
    await kubernetes.client.delete(namespaces, { name: system.namespace });
  }
}
