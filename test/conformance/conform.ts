import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { deleteAirflowClusters } from '../../scripts/test/cluster.ts';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { namespaces } from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { localCluster } from '../support/local-cluster.ts';
import type { Case, Observation } from './cases/case.ts';
import { casesFor } from './cases/index.ts';
import { expectedOnPlenum } from './expected.ts';
import { concurrentCases, play } from './play.ts';
import { stageFor } from './stage.ts';
import { startPlenum } from './systems/plenum.ts';
import type { System, Variant } from './systems/system.ts';

const patience = { seconds: 600, isStrict: true };
/** For what follows a run's end: callbacks, uploads, and the deletion of pods. */
const settling = { seconds: 180, intervalMs: 3000 };

/** The whole suite, on a cluster of its own. */
export function conformOn(variant: Variant) {
  const connection = new AbortController();
  let system: Awaited<ReturnType<typeof startPlenum>>;
  beforeAll(async () => {
    system = await startPlenum(await localCluster(), variant, connection.signal);
  }, 30 * 60_000);
  afterAll(async () => {
    connection.abort();
    await deleteAirflowClusters(system.kubernetes, system.namespace);
    await system.kubernetes.client.delete(namespaces, { name: system.namespace });
  });

  test('logins at the same time each get a token', async () => {
    const password = await system.cluster.secret('admin', 'password');
    const answers = await Promise.all([1, 2, 3, 4].map(() => system.cluster.logIn(password)));
    expect(answers.map(({ status }) => status)).toEqual([201, 201, 201, 201]);
  });

  conform(casesFor(variant), () => system);

  test('a pod that a DAG launched goes with its cluster', async () => {
    const { kubernetes, namespace, cluster } = system;
    const stage = stageFor(system, 'pod_operator_marked_failed', patience);
    const launched = () => stage.livePods('kubernetes_pod_operator=True');
    await (await stage.trigger()).reaches('work', 'deferred');
    expect(await launched()).toHaveLength(1);
    await kubernetes.client.delete(airflowClusters, { namespace, name: cluster.name });
    await stage.until(async () => (await launched()).length === 0);
  });
}

/** A test for each case: it ends as on stock Airflow, but for the listed differences. */
export function conform(cases: Case[], system: () => System) {
  const played = new Map<Case, () => Promise<Observation>>();
  async function expectConformity(item: Case) {
    const observe = await play(system(), item, patience);
    await eventually(async () => expect(await observe()).toEqual(expectedOnPlenum(system(), item)), settling);
    played.set(item, observe);
  }

  const rows = (isAlone: boolean) =>
    cases
      .filter(({ alone }) => Boolean(alone) === isAlone)
      .map((item) => [`${item.name}: ${item.about}`, item] as const);
  describe.concurrent(`${concurrentCases} at once`, () => {
    test.for(rows(false))('%s', ([, item]) => expectConformity(item));
  });
  test.for(rows(true))('%s', ([, item]) => expectConformity(item));

  test('no callback or mail has come a second time since', async () => {
    const again = [...played].filter(([item]) => 'callbacks' in expectedOnPlenum(system(), item));
    expect(again).not.toEqual([]);
    for (const [item, observe] of again) {
      const [{ callbacks, mails }, expected] = [await observe(), expectedOnPlenum(system(), item)];
      expect({ callbacks, mails }, item.name).toEqual({
        callbacks: expected.callbacks,
        mails: expected.mails,
      });
    }
  });
}
