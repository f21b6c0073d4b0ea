import type { Task } from '../../src/api/tasks/task.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { timestamp } from '../../src/kube/clock.ts';
import { events, pods } from '../../src/kube/resources.ts';
import { inParallel } from '../../src/storage/in-parallel.ts';
import { buildPod } from '../../src/tasks/pod/build.ts';
import { deletePod, releasePod } from '../../src/tasks/pod/removal.ts';
import { bind, podStatus } from '../../test/support/simulated-tasks.ts';
import { stopwatch } from '../waiting.ts';
import { numbersBelow, onApiServer } from './stage.ts';

/** Creating, deleting and releasing the pod. The operator's other writes are to the task's status. */
const podWrites = 3;

/** Seconds for the writes of that many tasks' lives, from the user, the operator and the node, with nobody watching. */
export function replayWrites(
  { spec, status }: Task,
  count: number,
  perTask: { writes: number; events: number },
): Promise<number> {
  return onApiServer(async (plane) => {
    const { client } = plane;
    const operator = new KubeClient(plane.operatorConnection);
    const namespace = await plane.createNamespace('bare');
    const context = { operatorNamespace: 'plenum-system', assignedUserIds: false, restricted: false };
    const startedAt = timestamp(Date.now());
    const elapsed = stopwatch();

    await inParallel(numbersBelow(count), 32, async (number) => {
      const share = (average: number): number =>
        Math.floor((number + 1) * average) - Math.floor(number * average);
      const name = `work-${number}`;
      const task = await client.create(tasks, { metadata: { namespace, name }, spec });
      const pod = await operator.create(
        pods,
        buildPod(task, 1, { addon: undefined, extensions: [] }, context),
      );
      await bind(client, pod);
      for (const state of [
        podStatus('Running', { running: { startedAt } }),
        podStatus('Succeeded', { terminated: { exitCode: 0 } }),
      ])
        await client.patch(pods, pod.metadata, { status: state }, 'status');
      for (let write = 0; write < share(perTask.writes - podWrites); write++)
        await operator.setStatus(tasks, task, { ...status, message: `Write ${write}.` });
      for (let event = 0; event < share(perTask.events); event++) {
        const involvedObject = { apiVersion: tasks.apiVersion, kind: tasks.kind, namespace, name };
        await operator.create(events, {
          metadata: { namespace, name: `${name}.${event}` },
          involvedObject,
          reason: 'Running',
        });
      }
      await deletePod(operator, pod, 0);
      await releasePod(operator, pod);
    });
    return elapsed();
  });
}
