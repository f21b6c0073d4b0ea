import type { PlacementPolicy } from '../api/placement/policy.ts';
import type { Readiness } from '../kube/readiness.ts';
import { admissionName } from './admission.ts';
import type { Conflict } from './conflicts.ts';
import type { PlacementReason } from './reasons.ts';
import { exemptNamespace } from './rule.ts';

/** What became of a policy, in the words of its status. */
export interface PolicyStatus extends Readiness {
  reason: PlacementReason;
  enforcedBy?: 'Admission' | 'Operator';
}

export function byAdmission(policy: PlacementPolicy): PolicyStatus {
  const message = `MutatingAdmissionPolicy ${admissionName(policy)} places every new pod that matches.`;
  return { holds: true, reason: 'Enforced', enforcedBy: 'Admission', message: message + exemption(policy) };
}

export function byOperator(policy: PlacementPolicy): PolicyStatus {
  const message =
    'This cluster serves no MutatingAdmissionPolicy, so only the pods and templates that Plenum writes are placed, not the pods that DAGs launch themselves.';
  return { holds: true, reason: 'Enforced', enforcedBy: 'Operator', message: message + exemption(policy) };
}

export function inConflict({ spec }: PlacementPolicy, { older, key }: Conflict): PolicyStatus {
  const message =
    `Not applied: it sets ${key} to "${spec.nodeSelector?.[key]}", and the older policy ${older.metadata.name} ` +
    `sets it to "${older.spec.nodeSelector?.[key]}" on pods that both could match. ` +
    'Make them agree, or match different namespaces or different values of one label or annotation.';
  return { holds: false, reason: 'Conflict', message };
}

export function refused(cause: string): PolicyStatus {
  return { holds: false, reason: 'Refused', message: `This spec is not applied. ${cause}` };
}

function exemption({ spec }: PlacementPolicy): string {
  const named = spec.match.namespaces?.includes(exemptNamespace);
  return named ? ` Pods in ${exemptNamespace} are never placed.` : '';
}
