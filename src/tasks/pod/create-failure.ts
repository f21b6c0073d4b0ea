import { backoffMs } from '../../kube/clock.ts';
import { hasStatus, messageOf } from '../../kube/errors.ts';
import { parseQuantity } from '../../kube/quantity.ts';
import type { Wait } from '../scheduling/model.ts';

/** A pod that could not be created. */
export interface CreateFailure {
  wait: Wait;
  /** How many there have been in a row. */
  count: number;
  retryAt: number;
  keepsPlace: boolean;
}

const missingReference =
  /error looking up service account|no PriorityClass with name|RuntimeClass ".*" not found/;
const transientForbidden =
  /status unknown for quota|cannot create resource|is being terminated|not yet ready to handle/;

/** Only a refusal of the pod itself fails the task. Anything else is tried again, and spends no retry. */
export function createFailureOf(
  error: unknown,
  previous: CreateFailure | undefined,
  now: number,
): CreateFailure {
  const cause = messageOf(error)
    .replace(/^pods "[^"]*" is forbidden: /, '')
    .slice(0, 1500);
  const count = (previous?.count ?? 0) + 1;
  const createFailure = (wait: Wait, keepsPlace: boolean): CreateFailure => ({
    wait,
    count,
    keepsPlace,
    retryAt: now + backoffMs(count, { firstMs: 200, longestMs: 15_000 }),
  });

  if (hasStatus(error, 403) && cause.startsWith('exceeded quota')) {
    const never = exceedsLimit(cause);
    const message = `Kubernetes refused its pod: ${cause.replace(/, used: \S+/, ',')}`;
    return createFailure(
      { state: 'QuotaBlocked', reason: never ? 'ExceedsQuota' : 'QuotaFull', message },
      !never,
    );
  }
  if (missingReference.test(cause)) {
    const message = `Its pod refers to something that doesn't exist yet: ${cause}`;
    return createFailure({ state: 'Postponed', reason: 'ReferenceNotFound', message }, false);
  }
  if (hasStatus(error, 400, 403, 413, 422) && !transientForbidden.test(cause)) {
    const wait: Wait = {
      state: 'Failed',
      reason: 'PodRefused',
      message: `Kubernetes refused its pod: ${cause}`,
    };
    return { wait, count, keepsPlace: false, retryAt: Infinity };
  }
  const message = `Its pod could not be created, and will be tried again: ${cause}`;
  return createFailure({ state: 'Ready', reason: 'CreateFailed', message }, count <= 3);
}

/** Admission may add to a pod, so the API server can find it too large for a quota that we thought it fitted. */
function exceedsLimit(message: string): boolean {
  const amounts = (label: string): Map<string | undefined, number> =>
    new Map(
      (new RegExp(`${label}: (\\S+)`).exec(message)?.[1] ?? '').split(',').map((pair) => {
        const [resource, quantity = ''] = pair.split('=');
        return [resource, parseQuantity(quantity)];
      }),
    );
  const limits = amounts('limited');
  return [...amounts('requested')].some(([resource, amount]) => amount > (limits.get(resource) ?? Infinity));
}
