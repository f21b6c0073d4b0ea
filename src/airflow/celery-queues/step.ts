import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { servedQueues } from '../../api/airflow/executor.ts';
import { findCondition } from '../../kube/conditions.ts';
import type { DagServerClient } from '../dags/client.ts';
import type { DagServer } from '../dags/server-step.ts';
import type { StepContext } from '../engine/context.ts';
import { done, nonBlocking, type StepOutcome } from '../engine/outcome.ts';
import type { Tokens } from '../keys/step.ts';
import { unservedMessage } from './message.ts';
import { queueReasons } from './reasons.ts';

const askEveryMs = 10_000;

const noneWaits = done(queueReasons.QueuesServed, 'No task waits on a queue that no worker group serves.');

interface Needs {
  tokens: Tokens;
  server: DagServer;
  unservedQueues: DagServerClient['unservedQueues'];
}

/**
 * Reports the tasks that no Celery worker will take. The DAG server is told the served queues with each request: as
 * one of its settings, they would restart it with every change of the workers.
 */
export async function celeryQueues(
  step: StepContext,
  { tokens, server: { ip }, unservedQueues }: Needs,
): Promise<StepOutcome> {
  const groups = step.cluster.spec.executor?.celery?.workerGroups;
  if (!groups)
    return done(queueReasons.QueuesServed, 'The Kubernetes executor runs the tasks of every queue.');
  if (!ip) return lastKnown(step.cluster);

  const [address, served] = [{ ip, token: tokens.dagControl }, servedQueues(groups)];
  const unserved = await step.check(
    'unserved-queues',
    [address, served],
    // Other conditions tell of a DAG server or a database that is away.
    (signal) => unservedQueues(address, served, signal).catch(() => undefined),
    askEveryMs,
  );
  if (!unserved) return lastKnown(step.cluster);
  if (unserved.queueCount === 0) return noneWaits;
  return nonBlocking(queueReasons.QueueNotServed, unservedMessage(unserved, groups));
}

function lastKnown(cluster: AirflowCluster): StepOutcome {
  const stored = findCondition(cluster, 'QueuesServed');
  return stored?.reason === queueReasons.QueueNotServed.name
    ? nonBlocking(queueReasons.QueueNotServed, stored.message)
    : noneWaits;
}
