import { isFault } from '../../fault.ts';
import { readCertificateAuthority, requireKey, requireSecret } from '../../storage/secrets.ts';
import type { StepContext } from '../engine/context.ts';
import { outcomeOfFault, type StepOutcome } from '../engine/outcome.ts';
import { loginSecrets } from './pod.ts';

/** What is wrong with the Secrets that `spec.authentication` names, if anything. */
export async function faultyLoginSecret(step: StepContext): Promise<StepOutcome | undefined> {
  const { credentials, ca } = loginSecrets(step.cluster.spec.authentication);
  const read = step.readSecret;
  try {
    for (const { name, key } of credentials) requireKey(await requireSecret(read, name), name, key);
    if (ca) await readCertificateAuthority(read, ca);
    return undefined;
  } catch (error) {
    if (isFault(error)) return outcomeOfFault(error);
    throw error;
  }
}
