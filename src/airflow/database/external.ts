import { z } from 'zod';
import type { ExternalDatabase } from '../../api/airflow/database.ts';
import { Fault, isFault, type FaultReason } from '../../fault.ts';
import { findCondition } from '../../kube/conditions.ts';
import { digest } from '../../kube/digest.ts';
import { own } from '../../kube/json.ts';
import { secretData, secretValue, type Secret } from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';
import { addressOf, formatUri, parseUri, withCaFile, type DatabaseUri } from '../../metadata-db/uri.ts';
import {
  checkReasons,
  databaseJobReasons,
  jobPaths,
  parseCheckFailure,
} from '../../programs/database-job/protocol.ts';
import { readCertificateAuthority, requireKey, requireSecret } from '../../storage/secrets.ts';
import { applyServiceAccount } from '../children/service-account.ts';
import { jobFailure, jobPods, jobState, terminationMessage, reportOf, startJob } from '../children/job.ts';
import { childMetadata, childName } from '../names.ts';
import { done, Halt, outcomeOfFault, stalled, waiting, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import { checkPod } from '../backups/pods.ts';
import { podsProblem } from '../children/rollout.ts';
import { finishPod } from '../children/workload.ts';

/** A failed check is deleted this soon, and so tried again. */
const checkLimits = { backoffLimit: 0, ttlSecondsAfterFinished: 20 };

/**
 * Tries the user's URI in a Job, and only then copies it to the Secret that pods read. So while a new one doesn't work,
 * they keep the last that did. Its value stands for the database that they use.
 */
export async function externalDatabase(
  step: StepContext,
  external: ExternalDatabase,
): Promise<StepOutcome<string>> {
  const metadata = childMetadata(step.cluster, 'database-login', 'config');
  const lastGood = step.child(secrets, metadata.name);
  try {
    await applyServiceAccount(step, childMetadata(step.cluster, 'database', 'database'));
    const login = await readLogin(step, external);
    const isNew = Object.entries(login).some(([key, value]) => secretValue(lastGood, key) !== value);
    const outage = outageSince(step);
    const pooled =
      isNew || outage ? await check(step, external, { isFirst: !lastGood, outage }) : isPooled(lastGood);
    const secret = await step.apply(secrets, {
      metadata,
      data: secretData({ ...login, pooled: String(pooled) }),
    });
    const message = `Your own PostgreSQL at ${addressOf(parseUri(login.uri))} accepts the login.`;
    return { ...done('DatabaseReady', message), value: identityOf(secret) };
  } catch (error) {
    if (!isFault(error) && !(error instanceof Halt)) throw error;
    return {
      ...(isFault(error) ? outcomeOfFault(error) : error.outcome),
      value: lastGood && identityOf(lastGood),
    };
  }
}

/** pg_dump empties its session's search_path, and a transaction pooler would hand that session on to Airflow. */
export async function requireDirectConnection(step: StepContext): Promise<void> {
  const { external } = step.cluster.spec.database;
  if (!external) return;
  const login = await step.secret(childName(step.cluster, 'database-login'));
  if (secretValue(login, 'direct-is-named') === 'true' || !isPooled(login)) return;
  throw new Fault(
    databaseJobReasons.DirectConnectionNeeded,
    "The database is behind a pooler, through which a backup or restore could break Airflow's sessions. Set spec.database.external.directSecretRef to a URI of the server itself, or of a pooler in session mode.",
  );
}

async function readLogin(
  step: StepContext,
  { secretRef, directSecretRef, caSecretRef }: ExternalDatabase,
): Promise<{ uri: string } & Record<string, string>> {
  const read = step.readSecret;
  const readUri = async ({ name, key }: typeof secretRef): Promise<DatabaseUri> => {
    const text = requireKey(await requireSecret(read, name), name, key);
    try {
      return withCaFile(parseUri(text), caSecretRef && jobPaths.databaseCa);
    } catch (error) {
      if (!isFault(error)) throw error;
      throw new Halt(
        stalled(error.reason.name, `${error.message} It is the key "${key}" of the Secret "${name}".`),
      );
    }
  };
  const direct = await readUri(directSecretRef ?? secretRef);
  return {
    uri: formatUri(await readUri(secretRef)),
    'direct-uri': formatUri({ ...direct, password: '' }),
    'direct-password': direct.password,
    'direct-is-named': String(!!directSecretRef),
    'ca.crt': caSecretRef ? await readCertificateAuthority(read, caSecretRef) : '',
  };
}

/** The DAG server uses the database all the time, so it is the first to notice. */
function outageSince({ cluster }: StepContext): string | undefined {
  const sync = findCondition(cluster, 'DAGsSynced');
  return sync?.reason === 'DatabaseUnavailable' ? sync.lastTransitionTime : undefined;
}

/** Returns whether the database is behind a pooler, and halts until the check has passed. */
async function check(
  step: StepContext,
  external: ExternalDatabase,
  { isFirst, outage }: { isFirst: boolean; outage: string | undefined },
): Promise<boolean> {
  const { cluster, controller } = step;
  const firstContact = isFirst && !cluster.status?.completed?.migration && !cluster.spec.database.restoreFrom;
  const template = await finishPod(
    step,
    checkPod({ cluster, settings: controller.settings }, external, { firstContact }),
  );
  const job = await startJob(step, { role: 'database', cause: outage ?? 'login', template }, checkLimits);
  const pods = jobPods(step, 'database', job);

  const [report] = pods.flatMap((pod) => reportOf(pod, z.object({ pooled: z.boolean() })) ?? []);
  if (report) return report.pooled;
  const failure = parseCheckFailure(pods.map(terminationMessage).join(''));
  if (failure) throw new Halt(outcomeOfFault(failure));
  if (jobState(job) === 'failed') throw new Halt(stalled('JobFailed', jobFailure(step, 'database', job)));

  // A retry is no news.
  const before = findCondition(cluster, 'DatabaseReady');
  const lastReason = before && own<FaultReason>(checkReasons, before.reason);
  throw new Halt(
    podsProblem(pods) ??
      (lastReason
        ? outcomeOfFault(new Fault(lastReason, before.message))
        : waiting('Connecting', 'Trying the login to your own database.')),
  );
}

function isPooled(login: Secret | undefined): boolean {
  return secretValue(login, 'pooled') === 'true';
}

function identityOf(login: Secret): string {
  const uri = parseUri(secretValue(login, 'uri') ?? '');
  return digest([addressOf(uri), uri.database]);
}
