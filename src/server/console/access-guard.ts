import { randomBytes } from 'node:crypto';
import { ApiError } from '../../client/error.ts';
import { matchesSecret } from '../../kube/digest.ts';

/**
 * Keeps out all but the console's own page, in the browser of whoever started it. The page sends the secret
 * itself: a cookie would go to every port of this machine, and so to other users' servers.
 */
export class AccessGuard {
  readonly secret = randomBytes(32).toString('base64url');

  /** Refuses requests from other sites' pages, including those that use DNS rebinding. */
  checkSite(host: string | undefined, origin: string | undefined): void {
    // Any port, so that it works through `ssh -L`.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host ?? ''))
      throw new ApiError(403, 'WrongHost', 'The console answers only at 127.0.0.1 and localhost.');
    if (origin !== undefined && origin !== `http://${host}`)
      throw new ApiError(403, 'WrongOrigin', 'The console answers only its own page.');
  }

  /** Refuses this machine's other users. */
  checkSecret(given = ''): void {
    if (!matchesSecret(given, this.secret))
      throw new ApiError(401, 'WrongSecret', 'Open the whole address that `plenum console` printed.');
  }
}

const contentPolicy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With Trusted Types required and no policy, no string can become markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

export const protectiveHeaders = {
  'content-security-policy': contentPolicy.join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};
