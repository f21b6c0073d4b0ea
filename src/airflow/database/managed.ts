import { hasStatus } from '../../kube/errors.ts';
import type { Metadata } from '../../kube/objects.ts';
import { isServing } from '../../kube/pod-state.ts';
import { networkPolicies, pods, services, statefulSets, volumeClaims } from '../../kube/resources.ts';
import { completeSecret, randomToken } from '../children/generated-secret.ts';
import { revisionOf } from '../children/revision.ts';
import { unfinishedRollout } from '../children/rollout.ts';
import { applyServiceAccount } from '../children/service-account.ts';
import { networkPolicyFor, serviceFor } from '../children/service.ts';
import { applyWorkload } from '../children/workload.ts';
import type { StepContext } from '../engine/context.ts';
import { done, nonBlocking, type StepOutcome } from '../engine/outcome.ts';
import { childMetadata, ports, selectorOf, serviceHost } from '../names.ts';
import { databaseName } from '../pod/database-access.ts';
import { databasePod } from './pods.ts';
import { databaseStepReasons } from './reasons.ts';
import type { Database } from './step.ts';

/** Gives its value before PostgreSQL is up, because the pods that need the database wait for it themselves. */
export async function managedDatabase(step: StepContext): Promise<StepOutcome<Database>> {
  const { cluster, controller } = step;
  const metadata = childMetadata(cluster, 'database', 'database');

  const [{ database, refusal }] = await Promise.all([
    claimVolume(step, metadata),
    completeSecret(step, metadata, (present) => {
      const password = present('password') ?? randomToken(24);
      const address = `${serviceHost(cluster, 'database')}:${ports.database}/${databaseName}`;
      return { password, uri: `postgresql://${databaseName}:${encodeURIComponent(password)}@${address}` };
    }),
    applyServiceAccount(step, metadata),
    step.apply(services, serviceFor(cluster, 'database', { postgres: ports.database })),
    step.apply(
      networkPolicies,
      networkPolicyFor(cluster, 'database', {
        port: ports.database,
        operatorNamespace: controller.settings.namespace,
      }),
    ),
  ]);

  const server = await applyWorkload(step, statefulSets, {
    metadata,
    spec: {
      replicas: 1,
      serviceName: metadata.name,
      selector: { matchLabels: selectorOf(cluster, 'database') },
      template: databasePod(cluster, controller.settings),
    },
  });

  // A StatefulSet never replaces a pod that isn't ready, not even after the spec that broke it is fixed.
  for (const pod of step.pods('database')) {
    const outdated = revisionOf(pod) !== revisionOf(server.spec?.template);
    if (outdated && !isServing(pod) && !pod.metadata.deletionTimestamp)
      // The uid protects its replacement, which has the same name.
      await controller.client.delete(pods, pod.metadata, { preconditions: { uid: pod.metadata.uid } });
  }
  const outcome =
    unfinishedRollout(server, step.pods('database'), 'the database') ??
    refusal ??
    done(databaseStepReasons.DatabaseReady, 'PostgreSQL is up.');
  return { ...outcome, value: database };
}

/** A claim of our own instead of a volumeClaimTemplate, so that it can be resized, and deleted with the cluster. */
async function claimVolume(
  step: StepContext,
  metadata: Metadata,
): Promise<{ database: Database; refusal?: StepOutcome }> {
  const { size, storageClassName } = step.cluster.spec.database.storage;
  const before = step.child(volumeClaims, metadata.name);
  try {
    const claim = await step.apply(volumeClaims, {
      metadata,
      spec: { accessModes: ['ReadWriteOnce'], storageClassName, resources: { requests: { storage: size } } },
    });
    return { database: { id: claim.metadata.uid, size, onlyPooled: false } };
  } catch (error) {
    const granted = before?.spec?.resources?.requests?.storage;
    if (!before || !granted || !hasStatus(error, 403, 422)) throw error;
    // The spec's size can't be lowered again, so stalling here would freeze the cluster for good.
    const message = `PostgreSQL is up, but its volume stays at ${granted}. Ask the platform admin for the quota, or for a storage class that allows expansion: ${error.message}`;
    return {
      database: { id: before.metadata.uid, size: granted, onlyPooled: false },
      refusal: { ...nonBlocking(databaseStepReasons.VolumeNotGrown, message), requeueAfterMs: 60_000 },
    };
  }
}
