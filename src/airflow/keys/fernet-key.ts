import { randomBytes } from 'node:crypto';
import { parseFernetKeys } from '../../metadata-db/fernet.ts';
import { secretValue } from '../../kube/objects.ts';
import { inheritsVolume } from '../lifecycle/retention.ts';
import { createSecret } from '../children/generated-secret.ts';
import { childMetadata } from '../names.ts';
import { missing, missingKey, stalled, waiting, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import { fernetKeyRef } from '../pod/database-access.ts';

/** Returns nothing if the key exists, and otherwise why not. */
export async function ensureFernetKey(step: StepContext): Promise<StepOutcome | undefined> {
  const { metadata, spec, status } = step.cluster;
  const { name, key } = fernetKeyRef(step.cluster);
  const isNew = !status?.completed?.fernetKey;
  let secret = await step.secret(name);
  if (!secret && isNew && !spec.fernetKeySecretRef && !(await inheritsVolume(step))) {
    // A restore puts its backup's key into the empty Secret.
    const values = spec.database.restoreFrom ? {} : { [key]: `${randomBytes(32).toString('base64url')}=` };
    secret = await createSecret(step, childMetadata(step.cluster, 'fernet-key', 'config'), values);
  }

  const value = secretValue(secret, key);
  if (value) {
    const message = `The key "${key}" of the Secret "${name}" is not a fernet key: 32 bytes in base64, or several with commas between. It may have been encoded once too often, or too seldom.`;
    return parseFernetKeys(value) ? undefined : stalled('InvalidFernetKey', message);
  }
  if (isNew && spec.fernetKeySecretRef)
    return secret ? missingKey('Secret', name, key) : missing('Secret', name);
  if (isNew && secret && spec.database.restoreFrom)
    return waiting(
      'Restoring',
      'Waiting for the restore, which brings the fernet key. DatabaseReady says how it goes.',
    );
  const create = `kubectl -n ${metadata.namespace} create secret generic ${name} --from-file=${key}=FILE`;
  return stalled(
    'FernetKeyLost',
    `The Secret "${name}" or its key "${key}" is gone. Stored connections and variables can't be read without it, so Plenum won't make another. ` +
      `Restore it with \`${create}\`; a running scheduler still has it in AIRFLOW__CORE__FERNET_KEY, and each backup has a copy.`,
  );
}
