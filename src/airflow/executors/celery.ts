import type { WorkerGroup } from '../../api/airflow/components.ts';
import { labels } from '../../api/labels.ts';
import { secretData, secretValue, type Deployment } from '../../kube/objects.ts';
import { deployments, networkPolicies, secrets, services } from '../../kube/resources.ts';
import { applyBudget } from '../disruption-budget.ts';
import { randomToken } from '../generated-secret.ts';
import { applyIdentity } from '../identity.ts';
import { childMetadata, childName, labelsOf, ports } from '../names.ts';
import { privateTo, serviceFor } from '../network.ts';
import type { Pass } from '../pass.ts';
import type { PodInputs } from '../pods/airflow-pod.ts';
import { brokerPod, brokerSettings } from '../pods/broker.ts';
import { workerPod, workerSelector } from '../pods/celery.ts';
import { taskRules } from '../rights.ts';
import { unfinishedRollout, type Rollout } from '../rollout.ts';
import { applyDeployment, deploymentOf, finishPod } from '../workload.ts';

export async function applyBroker(pass: Pass, { stopped }: { stopped: boolean }): Promise<Rollout> {
  const { cluster, world } = pass;
  const metadata = childMetadata(cluster, 'broker', 'broker');
  const password = secretValue(pass.child(secrets, metadata.name), 'password') || randomToken(32);
  await Promise.all([
    pass.apply(secrets, { metadata, data: secretData(brokerSettings(cluster, password)) }),
    applyIdentity(pass, metadata),
    pass.apply(services, serviceFor(cluster, 'broker', { valkey: ports.broker })),
    pass.apply(
      networkPolicies,
      privateTo(cluster, 'broker', { port: ports.broker, operatorNamespace: world.settings.namespace }),
    ),
  ]);
  const deployment = await applyDeployment(pass, 'broker', {
    template: await finishPod(pass, brokerPod(cluster, world.settings)),
    replicas: stopped ? 0 : 1,
    // Two brokers behind one Service would each hold half the queue.
    strategy: { type: 'Recreate' },
  });
  return { unfinished: unfinishedRollout(deployment, pass.pods('broker'), 'the broker') };
}

/** Runs these groups, and at once removes any other: its workers finish their tasks as they go. */
export async function applyWorkers(
  pass: Pass,
  inputs: PodInputs,
  groups: Record<string, WorkerGroup>,
): Promise<Rollout[]> {
  await pass.world.children.prune(pass.cluster, ({ metadata }) => {
    const group = metadata.labels?.[labels.workerGroup];
    return group !== undefined && !Object.hasOwn(groups, group);
  });
  const { cluster } = pass;
  if (!cluster.spec.executor?.celery) return [];
  await applyIdentity(pass, childMetadata(cluster, 'worker', 'worker'), {
    annotations: cluster.spec.serviceAccountAnnotations?.worker,
    rules: taskRules,
  });
  return Promise.all(Object.entries(groups).map(([name, group]) => applyGroup(pass, inputs, name, group)));
}

async function applyGroup(pass: Pass, inputs: PodInputs, name: string, group: WorkerGroup): Promise<Rollout> {
  const { cluster } = pass;
  const selector = workerSelector(cluster, name);
  const metadata = {
    name: `${childName(cluster, 'worker')}-${name}`,
    labels: { ...labelsOf(cluster, 'worker'), ...selector },
  };
  const template = await finishPod(pass, workerPod(inputs, name, group));
  const deployment = await pass.apply(
    deployments,
    deploymentOf(metadata, selector, { template, replicas: group.replicas }),
  );
  const pods = pass.pods('worker').filter((pod) => pod.metadata.labels?.[labels.workerGroup] === name);
  const onlyScaling = group.replicas === undefined && servesLatest(deployment);
  return {
    unfinished: onlyScaling ? undefined : unfinishedRollout(deployment, pods, `the worker group ${name}`),
    requeueAfterMs: await applyBudget(pass, deployment, pods),
  };
}

/** An autoscaler's every move would otherwise make the cluster unready. */
function servesLatest({ metadata, status }: Deployment): boolean {
  if (status?.observedGeneration !== metadata.generation) return false;
  return status?.updatedReplicas === status?.replicas && Boolean(status?.readyReplicas);
}
