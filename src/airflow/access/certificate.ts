import { X509Certificate } from 'node:crypto';
import { ownerlessLabels } from '../../api/labels.ts';
import { secretData, secretValue, type Secret } from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';
import type { StepContext } from '../engine/context.ts';
import { childMetadata } from '../names.ts';
import type { KeyPair } from './x509.ts';

const day = 86_400_000;
const leaf = { lifetimeMs: 90 * day, renewBeforeMs: 30 * day };
const root = { lifetimeMs: 3650 * day, renewBeforeMs: leaf.lifetimeMs };
const authorityName = 'plenum-ca';

/** Keeps the cluster's certificate from Plenum's own CA valid. Returns the time until it is next renewed. */
export async function ensureCertificate(step: StepContext, host: string): Promise<number> {
  const now = step.controller.clock.now();
  const authority = await ensureAuthority(step, now);
  const metadata = childMetadata(step.cluster, 'tls', 'api-server');
  const secret = step.child(secrets, metadata.name);

  let pair = secretValue(secret, 'ca.crt') === authority.certificate ? pairIn(secret) : undefined;
  if (
    !pair ||
    remainingMs(pair, now) <= leaf.renewBeforeMs ||
    !new X509Certificate(pair.certificate).checkHost(host)
  ) {
    const { issue } = await import('./x509.ts');
    pair = await issue(authority, host, { now, ...leaf });
  }
  await step.apply(secrets, { metadata, ...tlsSecret(pair, authority) });
  return remainingMs(pair, now) - leaf.renewBeforeMs;
}

async function ensureAuthority(step: StepContext, now: number): Promise<KeyPair> {
  const { client, settings, secrets: cache } = step.controller;
  const secret = await step.secret(authorityName, settings.namespace);
  const present = pairIn(secret);
  if (present && remainingMs(present, now) > root.renewBeforeMs) return present;

  const { createAuthority } = await import('./x509.ts');
  const pair = await createAuthority({ now, ...root });
  const metadata = {
    namespace: settings.namespace,
    name: authorityName,
    labels: ownerlessLabels('ca'),
  };
  const { resourceVersion } = secret?.metadata ?? {};
  // Both writes fail on a conflict, so if two clusters get here together, one retries and uses the other's CA.
  const written = secret
    ? client.patch(secrets, metadata, { metadata: { resourceVersion }, data: tlsSecret(pair, pair).data })
    : client.create(secrets, { metadata, ...tlsSecret(pair, pair) });
  cache.remember(await written);
  return pair;
}

function tlsSecret({ certificate, key }: KeyPair, authority: KeyPair): Pick<Secret, 'type' | 'data'> {
  return {
    type: 'kubernetes.io/tls',
    data: secretData({ 'tls.crt': certificate, 'tls.key': key, 'ca.crt': authority.certificate }),
  };
}

function pairIn(secret: Secret | undefined): KeyPair | undefined {
  const [certificate, key] = [secretValue(secret, 'tls.crt'), secretValue(secret, 'tls.key')];
  return certificate && key ? { certificate, key } : undefined;
}

/** Zero for a certificate that can't be parsed, so that it is replaced. */
function remainingMs({ certificate }: KeyPair, now: number): number {
  try {
    return Date.parse(new X509Certificate(certificate).validTo) - now;
  } catch {
    return 0;
  }
}
