import { createPrivateKey, createPublicKey, randomBytes } from 'node:crypto';

/** What precedes the 32 bytes of an Ed25519 key in PKCS #8 (RFC 8410). */
const pkcs8Prefix = '302e020100300506032b657004220420';

/** The key pair with which the scheduler signs the tasks that it hands to warm pods. Both keys are raw, in hex. */
export function handoverKeys(
  present: string | undefined,
): Record<'handover-key' | 'handover-public-key', string> {
  const key = present && /^[0-9a-f]{64}$/.test(present) ? present : randomBytes(32).toString('hex');
  const parsed = createPrivateKey({
    key: Buffer.from(pkcs8Prefix + key, 'hex'),
    format: 'der',
    type: 'pkcs8',
  });
  const publicKey = createPublicKey(parsed).export({ format: 'der', type: 'spki' }).subarray(-32);
  return { 'handover-key': key, 'handover-public-key': publicKey.toString('hex') };
}
