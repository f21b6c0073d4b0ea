import { randomBytes } from 'node:crypto';
import { NameTakenError } from '../../kube/children.ts';
import {
  controlledBy,
  controllerOf,
  secretData,
  secretValue,
  type Metadata,
  type Secret,
} from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';
import type { StepContext } from '../engine/context.ts';

export function randomToken(bytes: number): string {
  return randomBytes(bytes).toString('base64url');
}

/** Creates rather than applies, so that a stale cache can never cause an existing key to be replaced. */
export async function createSecret(
  { controller, cluster }: StepContext,
  metadata: Metadata,
  values: Record<string, string>,
): Promise<Secret> {
  const owned = {
    ...metadata,
    namespace: cluster.metadata.namespace,
    ownerReferences: [controlledBy(cluster)],
  };
  return controller.secrets.remember(
    await controller.client.create(secrets, { metadata: owned, data: secretData(values) }),
  );
}

/** Makes a Secret hold what `complete` returns. It is given the present values, so that it can keep them. */
export async function completeSecret<Key extends string>(
  step: StepContext,
  metadata: Metadata,
  complete: (present: (key: string) => string | undefined) => Record<Key, string>,
): Promise<Record<Key, string>> {
  const secret = await step.secret(metadata.name);
  const values = complete((key) => secretValue(secret, key) || undefined);
  if (!secret) {
    await createSecret(step, metadata, values);
  } else if (Object.entries(values).some(([key, value]) => secretValue(secret, key) !== value)) {
    if (controllerOf(secret)?.uid !== step.cluster.metadata.uid) {
      throw new NameTakenError(
        `Secret ${metadata.name} already exists and is not Plenum's. Delete or rename it, or choose another name for this AirflowCluster.`,
      );
    }
    const patch = {
      metadata: { resourceVersion: secret.metadata.resourceVersion },
      data: secretData(values),
    };
    step.controller.secrets.remember(await step.controller.client.patch(secrets, secret.metadata, patch));
  }
  return values;
}
