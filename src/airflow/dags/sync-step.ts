import { dagSourcesOf, type DagSource, type DagsStatus } from '../../api/airflow/dags.ts';
import { annotations } from '../../api/labels.ts';
import { dagServerPort, toFault, wasTried, type SourceStatus } from '../../programs/dag-server/protocol.ts';
import { keyOf } from '../../kube/objects.ts';
import { done, nonBlocking, outcomeOfFault, waiting, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import type { DagServer } from './server-step.ts';
import type { Tokens } from '../keys/step.ts';

const syncing = waiting('Syncing', 'Waiting for the DAG server to read the source.');

/** How one source stands, as if it were the only one. */
interface Standing {
  name: string;
  status: DagsStatus | undefined;
  outcome: StepOutcome;
}

/**
 * Only the main source's first sync holds a cluster back. After it, the last snapshot keeps running whatever
 * becomes of the source.
 */
export async function dagSync(
  { cluster, controller }: StepContext,
  { tokens, server }: { tokens: Tokens; server: DagServer },
): Promise<StepOutcome> {
  const key = keyOf(cluster.metadata);
  const sources = dagSourcesOf(cluster);
  const request = cluster.metadata.annotations?.[annotations.syncRequest];
  if (!server.ip) controller.dagServers.forget(key);
  const news = server.ip
    ? await controller.dagServers.latest(key, {
        server: { ip: server.ip, token: tokens.dagControl },
        syncRequest: sources.some(({ status }) => status?.syncRequest !== request) ? request : undefined,
      })
    : undefined;

  if (controller.dagServers.isSilent(key)) {
    const message = `The operator can't reach the DAG server. Look for a NetworkPolicy or firewall that keeps the namespace ${controller.settings.namespace} from its port ${dagServerPort}.`;
    return (cluster.status?.dags?.revision ? nonBlocking : waiting)('DagServerUnreachable', message);
  }

  const standingOf = (source: DagSource): Standing => {
    const withheld = server.withheld.get(source.name);
    const heard = news?.find(({ name }) => name === source.name);
    return withheld ? withheldSource(source, withheld, request) : servedSource(source, heard);
  };
  const [main, extras] = [standingOf(sources[0]), sources.slice(1).map(standingOf)];
  const extraDags = extras.length > 0 ? extras.map(({ name, status }) => ({ name, ...status })) : undefined;
  return { ...combine(main, extras), status: { dags: main.status, extraDags } };
}

function withheldSource(
  { name, status }: DagSource,
  outcome: StepOutcome,
  syncRequest: string | undefined,
): Standing {
  const { reason, message } = outcome;
  return { name, status: { ...status, problem: { reason, message }, syncRequest }, outcome };
}

function servedSource({ name, status: before }: DagSource, heard: SourceStatus | undefined): Standing {
  // A new server shows what it had stored until it has tried the source, which may have changed.
  if (!heard || !wasTried(heard)) return { name, status: before, outcome: syncing };
  const { revision, syncedAt, count, importErrors, problem: trouble } = heard;
  const status = {
    revision,
    syncedAt,
    count,
    importErrors,
    problem: trouble && { reason: trouble.reason, message: trouble.message },
    syncRequest: heard.syncRequest ?? before?.syncRequest,
  };
  return { name, status, outcome: outcomeOf(heard) };
}

function outcomeOf({ revision, problem: trouble }: SourceStatus): StepOutcome {
  if (!revision) return trouble ? outcomeOfFault(toFault(trouble)) : syncing;
  if (trouble) return nonBlocking(trouble.reason, `${trouble.message} Revision ${revision} keeps running.`);
  return done('Synced', `The DAGs are at revision ${revision}.`);
}

/** An extra source can turn the condition false, but never holds the cluster back. */
function combine(main: Standing, extras: Standing[]): StepOutcome {
  if (extras.length === 0 || main.outcome.is === 'waiting' || main.outcome.is === 'stalled')
    return main.outcome;
  const unsynced = [main, ...extras].filter(({ outcome }) => outcome.is !== 'done');
  const worst = unsynced.find(({ outcome }) => outcome !== syncing) ?? unsynced[0];
  if (!worst) return done('Synced', `All ${extras.length + 1} sources are synced.`);
  const messages = unsynced.map(({ name, outcome }) => `Source ${name}: ${outcome.message}`);
  return nonBlocking(worst.outcome.reason, messages.join('\n'));
}
