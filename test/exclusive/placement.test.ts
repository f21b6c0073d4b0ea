import { expect, onTestFinished, test } from 'vitest';
import { testPool as key } from '../../scripts/test/cluster.ts';
import { placementPolicies } from '../../src/api/placement/policy.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import { findCondition } from '../../src/kube/conditions.ts';
import { namespaces, nodes, pods, serviceAccounts } from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster } from '../support/local-cluster.ts';

const container = { image: 'plenum.local/toolbox', imagePullPolicy: 'IfNotPresent', command: ['true'] };

test("on a tainted, labelled node, a Task's pod and an Airflow cluster's run only through a policy", async () => {
  const { client, kubectl, createNamespace } = await localCluster();
  const namespace = await createNamespace('placement');
  onTestFinished(() => client.delete(namespaces, { name: namespace }));
  const [{ metadata: node }] = await client.list(nodes);

  async function createPolicy(purpose, match, pool) {
    const metadata = { name: `${namespace}-${purpose}` };
    const spec = {
      match: { ...match, namespaces: [namespace] },
      nodeSelector: { [key]: pool },
      tolerations: [{ key, value: 'reserved', effect: 'NoSchedule' }],
    };
    await client.create(placementPolicies, { metadata, spec });
    onTestFinished(() => client.delete(placementPolicies, metadata));
    await eventually(async () =>
      expect(findCondition(await client.get(placementPolicies, metadata), 'Ready')?.status).toBe('True'),
    );
  }
  const build = { annotations: { workload: 'build' } };
  const airflow = (cluster) => ({ labels: { 'plenum.dev/cluster': cluster } });
  await Promise.all([
    createPolicy('builds', { ...build, labels: { team: 'a' } }, 'reserved'),
    createPolicy('airflow', { labels: { ...airflow('demo').labels, team: 'b' } }, 'reserved'),
    createPolicy('elsewhere', { labels: { team: 'c' } }, 'absent'),
    eventually(async () =>
      expect(await client.get(serviceAccounts, { namespace, name: 'default' })).toBeDefined(),
    ),
  ]);

  const createTask = (name, metadata) =>
    client.create(tasks, { metadata: { namespace, name }, spec: { container, podTemplate: { metadata } } });
  const createPod = (name, cluster, team) =>
    client.create(pods, {
      metadata: {
        namespace,
        name,
        labels: { ...airflow(cluster).labels, 'app.kubernetes.io/component': 'task', team },
      },
      spec: { restartPolicy: 'Never', containers: [{ name: 'base', ...container }] },
    });
  /** What the scheduler said of a pod: the node that it chose, or why there is none. */
  const verdictOn = (name) =>
    eventually(
      async () => {
        const pod = (await client.list(pods, { namespace })).find(
          ({ metadata }) => (metadata.labels['plenum.dev/task'] ?? metadata.name) === name,
        );
        const verdict = pod?.spec.nodeName ?? findCondition(pod, 'PodScheduled')?.message;
        expect(verdict).toBeDefined();
        return verdict;
      },
      { seconds: 20 },
    );

  try {
    await output(kubectl(['label', 'node', node.name, `${key}=reserved`, '--overwrite']));
    await output(kubectl(['taint', 'node', node.name, `${key}=reserved:NoSchedule`, '--overwrite']));
    await createPod('other-cluster', 'other', 'b');
    expect(await verdictOn('other-cluster')).toContain('untolerated taint');

    await Promise.all([
      createPod('airflow', 'demo', 'b'),
      createPod('wrong-pool', 'demo', 'c'),
      createTask('build', { ...build, labels: { team: 'a' } }),
    ]);
    const [ofAirflow, ofWrongPool, ofBuild] = await Promise.all(
      ['airflow', 'wrong-pool', 'build'].map(verdictOn),
    );
    expect([ofAirflow, ofBuild]).toEqual([node.name, node.name]);
    expect(ofWrongPool).toContain("didn't match Pod's node affinity/selector");

    await createTask('plain', { labels: { team: 'a' } });
    expect(await verdictOn('plain')).toContain('untolerated taint');
    await kubectl(['taint', 'node', node.name, `${key}-`]);

    // The kubelet checks the selector again, so the label stays until the pods have run.
    await eventually(async () => {
      expect((await client.get(tasks, { namespace, name: 'build' })).status?.state).toBe('Succeeded');
      expect((await client.get(pods, { namespace, name: 'airflow' })).status.phase).toBe('Succeeded');
    });
  } finally {
    await kubectl(['taint', 'node', node.name, `${key}-`]);
    await kubectl(['label', 'node', node.name, `${key}-`]);
  }
  expect(JSON.stringify((await client.get(nodes, node)).spec)).not.toContain(key);
});
