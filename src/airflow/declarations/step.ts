import { findCondition } from '../../kube/conditions.ts';
import { messageOf } from '../../kube/errors.ts';
import { keyOf } from '../../kube/objects.ts';
import type { StepContext } from '../engine/context.ts';
import { done, nonBlocking, stalled, waiting, type StepOutcome } from '../engine/outcome.ts';
import type { Tokens } from '../keys/step.ts';
import { serviceHost } from '../names.ts';
import { stepReasons } from '../reasons.ts';
import { Declarations, type Rejection } from './client.ts';
import { readDeclaration } from './read.ts';
import { declarationReasons } from './reasons.ts';

/** Keeps Airflow's connections, variables, pools and users in step with the spec. */
export async function applyDeclarations(
  step: StepContext,
  { tokens, serving, declarations }: { tokens: Tokens; serving: boolean; declarations: Declarations },
): Promise<StepOutcome> {
  const { cluster } = step;
  const { declaration, absent } = await readDeclaration(step);
  const any = Object.values(declaration).some((section: object) => Object.keys(section).length > 0);
  const nothing = done(
    declarationReasons.NothingDeclared,
    'The spec has no connections, variables, pools or users.',
  );
  // A database that was restored or retained may hold some that this spec no longer has, so each cluster sends even an empty declaration once.
  if (!any && cluster.status?.completed?.declared === false) return nothing;
  if (!serving)
    return waiting(
      stepReasons.Waiting,
      'Waiting for the API server, to give it the connections, variables, pools and users.',
    );

  const server = { host: serviceHost(cluster, 'api-server'), jwtSecret: tokens.jwtSecret };
  const answer = await declarations.deliver(keyOf(cluster.metadata), server, declaration).catch(messageOf);
  if (typeof answer === 'string') {
    const before = findCondition(cluster, 'DeclarationsApplied');
    const onlyRepeating =
      before?.observedGeneration === cluster.metadata.generation && cluster.status?.phase === 'Ready';
    const message = `The connections, variables, pools and users could not be set: ${answer}.`;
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
    done(declarationReasons.Applied, 'Airflow has the spec’s connections, variables, pools and users.');
  return { ...(any ? { ...outcome, requeueAfterMs } : nothing), status: { completed: { declared: any } } };
}

function outcomeOfRejections(rejections: Rejection[]): StepOutcome | undefined {
  const listed = (reason: Rejection['reason']): string =>
    rejections
      .filter((rejection) => rejection.reason === reason)
      .slice(0, 10)
      .map(({ kind, name }) => `the ${kind} "${name}"`)
      .join(', ');
  const [invalid, roleless, byHand] = [
    listed('InvalidConnection'),
    listed('RoleNotFound'),
    listed('MadeByHand'),
  ];
  if (invalid) {
    const remedy =
      'Write a URI such as postgres://user:password@host/db, with special characters escaped as %XX, or a JSON object with conn_type.';
    return stalled(
      declarationReasons.InvalidConnection,
      `Airflow can't read the Secret of ${invalid}. ${remedy}`,
    );
  }
  if (roleless) {
    return nonBlocking(
      declarationReasons.RoleNotFound,
      `Airflow doesn't have the role of ${roleless}, who can do nothing meanwhile. Give Admin, Op, User or Viewer, or make the role under Security, Roles.`,
    );
  }
  if (!byHand) return undefined;
  return nonBlocking(
    declarationReasons.MadeByHand,
    `Airflow already has ${byHand}, which Plenum did not make and leaves alone. Delete it there, and the spec's takes its place within a minute.`,
  );
}
