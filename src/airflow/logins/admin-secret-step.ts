import { digest } from '../../kube/digest.ts';
import { secretValue } from '../../kube/objects.ts';
import { publicUrl } from '../access/address.ts';
import { createSecret, randomToken } from '../children/generated-secret.ts';
import { childMetadata } from '../names.ts';
import { done, stalled, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import { faultyLoginSecret } from './secrets.ts';

export interface Admin {
  username: string;
  password: string;
  /** Changes with the Secret, and tells nothing of its content. */
  revision: string;
}

/** The Secret is the user's to edit, or to create ahead of the cluster. */
export async function adminSecret(step: StepContext): Promise<StepOutcome<Admin>> {
  const metadata = childMetadata(step.cluster, 'admin', 'config');
  const secret =
    (await step.secret(metadata.name)) ??
    (await createSecret(step, metadata, { username: 'admin', password: randomToken(18) }));
  const status = { adminSecretName: metadata.name };

  // Trimmed as plenum_airflow.jobs.admin does.
  const username = secretValue(secret, 'username')?.trim() || 'admin';
  const password = secretValue(secret, 'password')?.replace(/[\r\n]+$/, '');
  if (!password) {
    const message = `The Secret "${metadata.name}" has no password. Set one, or delete the Secret to have one generated.`;
    return { ...stalled('SecretKeyNotFound', message), status };
  }
  return {
    // The value comes all the same: only the API server needs those Secrets, so the migration goes ahead.
    ...((await faultyLoginSecret(step)) ??
      done('AdminSecretReady', `The admin's login is in the Secret "${metadata.name}".${otherLogins(step)}`)),
    value: { username, password, revision: digest([secret.metadata.uid, secret.metadata.resourceVersion]) },
    status,
  };
}

function otherLogins({ cluster, controller }: StepContext): string {
  const { ldap, oidc } = cluster.spec.authentication ?? {};
  if (ldap) return ` Others log in through ${ldap.url}.`;
  if (!oidc) return '';
  const address = publicUrl(cluster, controller.settings) ?? 'ADDRESS';
  return ` Others log in through ${oidc.issuer}, which must allow the redirect URI ${address}/auth/oauth-authorized/oidc`;
}
