import { createHash, timingSafeEqual } from 'node:crypto';
import { canonicalJson } from './json.ts';

/** A short fingerprint of a JSON value, fit for names and labels. */
export function digest(value: unknown, length = 16): string {
  return createHash('sha256').update(canonicalJson(value)).digest('hex').slice(0, length);
}

/** Digests are compared, so that the time taken tells nothing of the secret, not even its length. */
export function matchesSecret(offered: string, secret: string): boolean {
  const hashOf = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(hashOf(offered), hashOf(secret));
}
