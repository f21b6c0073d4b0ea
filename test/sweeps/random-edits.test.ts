import fc from 'fast-check';
import { expect, test } from 'vitest';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { setStage } from './stage.ts';
import { conditionsOf, stateOf } from './state.ts';

const git = { repo: 'https://git.example/dags.git' };
const bucket = { type: 's3', s3: { bucket: 'vault' } };
const choices = {
  dags: [{ git: { ...git, ref: 'next' }, interval: '5m' }],
  image: ['corp/airflow:one', 'corp/airflow:two'],
  pause: [true, false, false],
  publicAccess: [false],
  executor: [
    { kubernetes: { warmPods: 0 } },
    { kubernetes: { warmPods: 1, env: [{ name: 'A', value: 'a' }] } },
    { celery: {} },
    { celery: { workerGroups: { big: { replicas: 2 }, small: { queues: ['small'] } } } },
  ],
  components: [{ scheduler: { replicas: 2 } }, { apiServer: { replicas: 3, logging: { level: 'DEBUG' } } }],
  config: [{ core: { parallelism: '8' } }],
  env: [[{ name: 'FROM', valueFrom: { secretKeyRef: { name: 'own', key: 'password' } } }]],
  podTemplate: [{ metadata: { labels: { team: 'a' } }, spec: { priorityClassName: 'system-node-critical' } }],
  serviceAccountAnnotations: [{ task: { role: 'reader' } }],
  plugins: [{ configMapRef: { name: 'own' } }],
  extraDags: [[{ name: 'more', source: 'configMap', configMap: { name: 'own' } }]],
  taskLogs: [bucket],
  logging: [{ sidecar: { image: 'shipper' } }],
  authentication: [
    { ldap: { url: 'ldap://directory', searchBase: 'dc=corp', bindSecretRef: { name: 'own' } } },
  ],
  variables: [{ region: 'eu' }],
  database: [{ cleanup: { retentionDays: 7 } }, { backup: { schedule: '0 1 * * *', storage: bucket } }],
};

const anySpec = fc.record(
  Object.fromEntries(Object.entries(choices).map(([field, values]) => [field, fc.constantFrom(...values)])),
  { requiredKeys: [], noNullPrototype: true },
);
/** Half the edits come while the one before is still being applied. */
const anyEdits = fc.array(fc.tuple(anySpec, fc.boolean()), { minLength: 6, maxLength: 6 });
const seed = Number(process.env.PLENUM_SEED ?? 1);

test(`random edits end as a fresh apply of the last would (seed ${seed})`, async () => {
  const stage = await setStage();
  const { platform, client } = stage;

  async function apply(edits) {
    const cluster = await platform.draft();
    await cluster.setSecret('own', { username: 'cn=reader', password: 'p' });
    await cluster.setConfigMap('own', { 'a.py': '' });
    cluster.inside.reportExtraSources({
      name: 'more',
      revision: 'first',
      lastSuccessAt: new Date(0).toISOString(),
    });
    for (const [index, [spec, awaited]] of edits.entries()) {
      // Server-side apply would turn a section that is emptied into null.
      const replace = async () =>
        client.replace(airflowClusters, { ...(await cluster.get()), spec: { dags: { git }, ...spec } });
      await (index === 0 ? cluster.apply(spec) : eventually(replace));
      if (awaited || index === edits.length - 1) await cluster.reaches(spec.pause ? 'Paused' : 'Ready');
    }
    return cluster;
  }
  // A paused cluster keeps what it last knew of its login and declarations.
  const outcomeOf = async (cluster) => {
    const object = await cluster.get();
    return [await stateOf(client, cluster.namespace), object.spec.pause || conditionsOf(object)];
  };

  for (const edits of fc.sample(anyEdits, { seed, numRuns: 20 })) {
    const [edited, fresh] = await Promise.all([apply(edits), apply(edits.slice(-1))]);
    await eventually(
      async () => expect(await outcomeOf(edited), JSON.stringify(edits)).toEqual(await outcomeOf(fresh)),
      {
        seconds: 60,
        intervalMs: 500,
      },
    );
    await stage.expectSettled();
    for (const { ref } of [edited, fresh]) await client.delete(airflowClusters, ref);
  }
});
