// The platform behind a real proxy, with a private CA and a mirror.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { namespaces, pods } from '../../src/kube/resources.ts';
import { publicUrl } from '../../src/local/git-server.ts';
import { packagePath } from '../../src/package-root.ts';
import { newAirflow, soon, type Airflow } from '../support/airflow.ts';
import { gitServer } from '../support/git-server.ts';
import { testImage } from '../support/images.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';

let kubernetes: LocalKubernetes;
let team: Airflow;
let namespace: string;

const helm = (...args: string[]) =>
  output(kubernetes.helm([...args, '-n', 'plenum-system', '--force-conflicts', '--wait']));

const fetching = (url: string) => `
from airflow.sdk import dag, task

@dag(is_paused_upon_creation=False)
def behind_proxy():
    @task
    def fetch():
        import requests
        from airflow.configuration import conf
        from airflow.providers.cncf.kubernetes.kube_client import get_kube_client

        print("fetching through the proxy")
        get_kube_client().list_namespaced_pod(conf.get("kubernetes_executor", "namespace"), limit=1)
        return requests.get("${url}/info/refs?service=git-upload-pack", timeout=30).status_code

    fetch()

behind_proxy()
`;

beforeAll(async () => {
  kubernetes = await localCluster();
  const { client, kubectl } = kubernetes;
  namespace = await kubernetes.createNamespace('company');
  const metadata = { namespace, name: 'proxy' };
  const spec = {
    terminationGracePeriodSeconds: 0,
    hostAliases: [{ ip: '127.0.0.1', hostnames: ['git.corp.example'] }],
    containers: [{ name: 'proxy', image: await testImage('proxy') }],
  };
  await soon(() => client.create(pods, { metadata, spec }));
  const trustedCa = await soon(() =>
    output(kubectl(['-n', namespace, 'exec', 'proxy', '--', 'cat', 'ca.crt'])),
  );
  // A container takes commands before the kubelet has reported its address.
  const address = await soon(async () => {
    const { podIP } = (await client.get(pods, metadata)).status;
    if (!podIP) throw new Error('The proxy has no address.');
    return podIP;
  });
  const network = {
    proxy: { url: `http://${address}:3128` },
    trustedCa,
    // The node serves its images under either host.
    imageMirrors: { 'docker.io': 'plenum.local' },
  };
  const values = ['--reuse-values', '--set-json', `network=${JSON.stringify(network)}`];
  await helm('upgrade', 'plenum', packagePath('chart'), ...values);

  const repository = await gitServer(kubernetes).createRepository('company');
  const repo = `https://git.corp.example${new URL(publicUrl(repository.name)).pathname}`;
  await repository.commit({ 'behind_proxy.py': fetching(repo) });
  team = await newAirflow(kubernetes, 'proxied', {
    dags: {},
    spec: { dags: { git: { repo } } },
  });
});

afterAll(async () => {
  // First, or the rollback would restart its pods.
  if (team) await output(kubernetes.kubectl(['delete', 'namespace', team.namespace]));
  await helm('rollback', 'plenum');
  await kubernetes.client.delete(namespaces, { name: namespace });
});

test('DAGs come from a host that only the proxy reaches, and so does what a task fetches', async () => {
  await team.reaches('DAGsSynced', 'Synced');
  const run = await team.trigger('behind_proxy', randomUUID());
  expect([await run.end(), await run.xcom('fetch')]).toEqual(['success', 200]);
  await soon(async () => expect(await run.log('fetch')).toContain('fetching through the proxy'));
});

test('nothing inside the cluster goes through the proxy', async () => {
  const log = await output(kubernetes.kubectl(['-n', namespace, 'logs', 'proxy']));
  const targets = [...log.matchAll(/Request \(file descriptor \d+\): \w+ (\S+)/g)].map(
    ([, target]) => target,
  );
  expect([...new Set(targets)]).toEqual(['git.corp.example:443']);
});

test("the cluster's pods run the mirror's images", async () => {
  const running = (await team.pods()).filter(({ status }) => status.phase === 'Running');
  const images = running.flatMap(({ spec }) => spec.containers.map(({ image }) => image.split(':')[0]));
  expect([...new Set(images)].toSorted()).toEqual(
    ['apache/airflow', 'library/postgres', 'plenum'].map((path) => `plenum.local/${path}`),
  );
});
