import { isFault } from '../../fault.ts';
import { readCertificateAuthority, requireKey, requireSecret } from '../../storage/secrets.ts';
import { problem, type Outcome } from '../outcome.ts';
import type { Pass } from '../pass.ts';
import { loginSecrets } from '../pods/authentication.ts';

/** What is wrong with the Secrets that `spec.authentication` names, if anything. */
export async function faultyLoginSecret(pass: Pass): Promise<Outcome | undefined> {
  const { credentials, ca } = loginSecrets(pass.cluster.spec.authentication);
  const read = pass.readSecret;
  try {
    for (const { name, key } of credentials) requireKey(await requireSecret(read, name), name, key);
    if (ca) await readCertificateAuthority(read, ca);
    return undefined;
  } catch (error) {
    if (isFault(error)) return problem(error);
    throw error;
  }
}
