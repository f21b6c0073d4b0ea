import { findCondition } from '../../kube/conditions.ts';
import { messageOf } from '../../kube/errors.ts';
import { keyOf, secretValue } from '../../kube/objects.ts';
import { referenceReasons } from '../../storage/reasons.ts';
import type { StepContext } from '../engine/context.ts';
import { done, nonBlocking, stalled, waiting, type StepOutcome } from '../engine/outcome.ts';
import type { Tokens } from '../keys/step.ts';
import { serviceHost } from '../names.ts';
import { stepReasons } from '../reasons.ts';
import { Declarations, type Declaration, type Rejection } from './client.ts';
import { declarationReasons } from './reasons.ts';

/** Keeps Airflow's connections, variables and pools in step with the spec. */
export async function applyDeclarations(
  step: StepContext,
  { tokens, serving, declarations }: { tokens: Tokens; serving: boolean; declarations: Declarations },
): Promise<StepOutcome> {
  const { cluster } = step;
  const { declaration, absent } = await read(step);
  const any = Object.values(declaration).some((section: object) => Object.keys(section).length > 0);
  const nothing = done(
    declarationReasons.NothingDeclared,
    'The spec has no connections, variables or pools.',
  );
  // A database that was restored or retained may hold some that this spec no longer has, so each cluster sends even an empty declaration once.
  if (!any && cluster.status?.completed?.declared === false) return nothing;
  if (!serving)
    return waiting(
      stepReasons.Waiting,
      'Waiting for the API server, to give it the connections, variables and pools.',
    );

  const server = { host: serviceHost(cluster, 'api-server'), jwtSecret: tokens.jwtSecret };
  const answer = await declarations.deliver(keyOf(cluster.metadata), server, declaration).catch(messageOf);
  if (typeof answer === 'string') {
    const before = findCondition(cluster, 'DeclarationsApplied');
    const onlyRepeating =
      before?.observedGeneration === cluster.metadata.generation && cluster.status?.phase === 'Ready';
    const message = `The connections, variables and pools could not be set: ${answer}.`;
    const status = { completed: { declared: true } };
    return {
      ...(onlyRepeating ? nonBlocking : waiting)(stepReasons.ApiServerUnreachable, message),
      status,
      requeueAfterMs: 2000,
    };
  }
  const { rejections, requeueAfterMs } = answer;
  const outcome =
    absent[0] ??
    outcomeOfRejections(rejections) ??
    done(declarationReasons.Applied, 'Airflow has the spec’s connections, variables and pools.');
  return { ...(any ? { ...outcome, requeueAfterMs } : nothing), status: { completed: { declared: any } } };
}

async function read(step: StepContext): Promise<{ declaration: Declaration; absent: StepOutcome[] }> {
  const { connections = [], variables = {}, pools = [] } = step.cluster.spec;
  const found = await Promise.all(
    connections.map(async ({ id, secretRef: { name, key } }) => {
      const secret = await step.secret(name);
      const value = secretValue(secret, key) ?? null;
      const ifAbsent = secret
        ? waiting(
            referenceReasons.SecretKeyNotFound,
            `The Secret "${name}" has no key "${key}", for the connection ${id}. Add it.`,
          )
        : waiting(
            referenceReasons.SecretNotFound,
            `The Secret "${name}", for the connection ${id}, does not exist. Create it in this namespace.`,
          );
      return { id, value, ifAbsent };
    }),
  );
  return {
    declaration: {
      connections: Object.fromEntries(found.map(({ id, value }) => [id, value])),
      variables: Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, String(value)])),
      pools: Object.fromEntries(pools.map(({ name, ...pool }) => [name, pool])),
    },
    absent: found.filter(({ value }) => value === null).map(({ ifAbsent }) => ifAbsent),
  };
}

function outcomeOfRejections(rejections: Rejection[]): StepOutcome | undefined {
  const listed = (reason: Rejection['reason']): string =>
    rejections
      .filter((rejection) => rejection.reason === reason)
      .slice(0, 10)
      .map(({ kind, name }) => `the ${kind} "${name}"`)
      .join(', ');
  const [invalid, byHand] = [listed('InvalidConnection'), listed('MadeByHand')];
  if (invalid) {
    const remedy =
      'Write a URI such as postgres://user:password@host/db, with special characters escaped as %XX, or a JSON object with conn_type.';
    return stalled(
      declarationReasons.InvalidConnection,
      `Airflow can't read the Secret of ${invalid}. ${remedy}`,
    );
  }
  if (!byHand) return undefined;
  return nonBlocking(
    declarationReasons.MadeByHand,
    `Airflow already has ${byHand}, which Plenum did not make and leaves alone. Delete it there, and the spec's takes its place within a minute.`,
  );
}
