import type { QueueClient, Task } from '../../client/index.ts';
import { tolerate } from '../../kube/errors.ts';
import type { Session } from '../session.ts';
import { explanation } from './explanation.ts';
import { isWaiting, queuePositionOf } from './queue-position.ts';
import { queueOf } from './queue.ts';

export async function why(session: Session, name: string): Promise<void> {
  const queue = await queueOf(session);
  const task = await queue.tasks.get(name);
  // A user who can't list tasks still sees this one's status.
  const others = isWaiting(task) ? await contenders(queue).catch(tolerate(403)) : undefined;
  const position = queuePositionOf(task, others);
  const { state, reason, message, events } = task.status ?? {};
  const names = (tasks: Task[] | undefined) => tasks?.map(({ metadata }) => metadata.name);
  await session.output.result(
    {
      name,
      state,
      reason,
      message,
      waitsFor: names(position.waitsFor),
      ahead: names(position.ahead),
      running: names(position.running),
      events,
    },
    () => explanation(task, position, session.output.paint),
  );
}

async function contenders({ tasks }: QueueClient): Promise<Task[]> {
  const found: Task[] = [];
  const state = ['Created', 'Ready', 'Postponed', 'QuotaBlocked', 'Pending', 'Running'] as const;
  for await (const task of tasks.all({ state: [...state] })) found.push(task);
  return found;
}
