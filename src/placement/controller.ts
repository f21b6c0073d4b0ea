import { placementPolicies, type PlacementPolicy } from '../api/placement/policy.ts';
import { NameTakenError } from '../kube/children.ts';
import { hasStatus, messageOf } from '../kube/errors.ts';
import type { Informer } from '../kube/informer.ts';
import { readyCondition, recordReadiness } from '../kube/readiness.ts';
import type { Runtime } from '../kube/runtime.ts';
import { updateStatus } from '../kube/status.ts';
import { Admission, servedAdmissionApi } from './admission.ts';
import { checkConflicts, type CheckedPolicy } from './conflicts.ts';
import { placeByAdmission, placeByOperator, type Placement } from './placement.ts';
import { byAdmission, byOperator, inConflict, refused, type PolicyStatus } from './status.ts';

/** API servers reload admission policies once a second, and have no status that says when they did. */
const reloadMs = 2000;
/** What stands in a refused policy's way (a namesake, a missing right) is not watched. */
const retryRefusedMs = 10_000;

/** Declares the PlacementPolicy controller. Call it before `runtime.start()`. */
export async function startPlacement(runtime: Runtime): Promise<Placement> {
  const api = await servedAdmissionApi(runtime.client);
  const policies = runtime.informer(placementPolicies);
  const admission = api && new Admission(runtime, api);
  const byServer = placeByAdmission(policies);

  // One key for all, because a change to any policy can start or end another's conflict.
  const queue = runtime.queue('placement', async () => {
    const checked = checkConflicts(policies.all());
    const inForce = admission ? await admit(runtime, admission, checked) : undefined;
    if (inForce) byServer.setEnforced([...inForce].flatMap(([policy, { holds }]) => (holds ? [policy] : [])));
    const statuses = checked.map(({ policy, conflict }) => ({
      policy,
      status: conflict ? inConflict(policy, conflict) : (inForce?.get(policy) ?? byOperator(policy)),
    }));
    await Promise.all(statuses.map(({ policy, status }) => report(runtime, policies, policy, status)));
    const anyRefused = statuses.some(({ status }) => status.reason === 'Refused');
    return { requeueAfterMs: anyRefused ? retryRefusedMs : undefined };
  });
  policies.onChange(() => queue.add('all'));
  admission?.onChange(() => queue.add('all'));

  return admission ? byServer : placeByOperator(policies);
}

/** Resolves once the API server acts on the policies that are in force, and on no others. */
async function admit(
  { clock, signal }: Runtime,
  admission: Admission,
  checked: CheckedPolicy[],
): Promise<Map<PlacementPolicy, PolicyStatus>> {
  const inForce = checked.flatMap(({ policy, conflict }) => (conflict ? [] : [policy]));
  const statuses = new Map<PlacementPolicy, PolicyStatus>();
  // Losers go first, so that two rivals are never in force together.
  let changed = await admission.keepOnly(inForce);
  for (const policy of inForce) {
    try {
      changed = (await admission.enforce(policy)) || changed;
      statuses.set(policy, byAdmission(policy));
    } catch (error) {
      if (!(error instanceof NameTakenError) && !hasStatus(error, 400, 403, 413, 422)) throw error;
      statuses.set(policy, refused(messageOf(error)));
    }
  }
  if (changed) await clock.sleep(reloadMs, signal);
  signal.throwIfAborted();
  return statuses;
}

async function report(
  runtime: Runtime,
  policies: Informer<PlacementPolicy>,
  policy: PlacementPolicy,
  { enforcedBy, ...readiness }: PolicyStatus,
): Promise<void> {
  const status = { enforcedBy, ...readyCondition(policy, readiness, runtime.clock.now()) };
  if (await updateStatus(runtime.client, policies, policy, status)) {
    recordReadiness(runtime.events, policy, readiness);
  }
}
