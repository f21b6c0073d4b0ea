import { HTTPException } from 'hono/http-exception';
import { ApiError } from '../../client/error.ts';
import { isUnknownKind, KubeError, messageOf, policyMessageOf } from '../../kube/errors.ts';
import type { Refusal } from './protocol.ts';

const denial = /cannot (\w+) resource "([^"]+)" in API group "[^"]*" (?:in the namespace "([^"]+)")?/;
const verbPhrases: Record<string, string> = { get: 'read', patch: 'change', update: 'change' };

/** Turns any error into a message for the page. */
export function refusalOf(error: unknown): Refusal {
  if (error instanceof KubeError) return { status: error.status, reason: error.reason, ...explain(error) };
  const message = messageOf(error);
  if (error instanceof ApiError) return { status: error.status, reason: error.reason, message };
  if (error instanceof HTTPException) return { status: error.status, reason: 'BadRequest', message };
  if (error instanceof Error && 'code' in error)
    return { status: 502, reason: 'Unreachable', message: `Can't reach Kubernetes: ${message}` };
  return { status: 500, reason: 'InternalError', message };
}

function explain(error: KubeError): { message: string; reason?: string } {
  const { status, message } = error;
  if (status === 401) {
    return {
      message:
        'Kubernetes no longer accepts your credentials. Log in to the cluster again, then restart `plenum console`.',
    };
  }
  if (isUnknownKind(error)) {
    return {
      reason: 'NotInstalled',
      message: 'This cluster does not serve that kind of resource. Install or upgrade Plenum’s Helm chart.',
    };
  }
  const [, verb, resource, namespace] = denial.exec(message) ?? [];
  if (verb) {
    const where = namespace ? `in the namespace ${namespace}` : 'across all namespaces';
    return {
      message: `You may not ${verbPhrases[verb] ?? verb} ${resource} ${where}. Ask the cluster’s admin for that right.`,
    };
  }
  return { message: policyMessageOf(error) ?? message };
}
