import { isFinished } from '../../api/tasks/fields.ts';
import type { Task, TaskGroup } from '../../client/index.ts';
import { hasStatus } from '../../kube/errors.ts';
import { Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { queueOf } from './queue.ts';

interface Options {
  group?: boolean;
}

const done = { submit: 'Submitted', cancel: 'Canceled' };

const updateTasks =
  (action: keyof typeof done) =>
  async (session: Session, names: string[], { group }: Options) => {
    await session.kubernetesToChange();
    const queue = await queueOf(session);
    const missing: string[] = [];
    for (const name of names) {
      try {
        const work: Task | TaskGroup = await (group ? queue.groups : queue.tasks)[action](name);
        const state = work.status?.state;
        await session.output.item(work, () =>
          isFinished(state) ? `${name} had already ended: ${state}.` : `${done[action]} ${name}.`,
        );
      } catch (error) {
        // Go on after a mistyped name, so that the other tasks are still changed.
        if (!hasStatus(error, 404) || !error.message.includes(name)) throw error;
        missing.push(name);
      }
    }
    if (missing.length > 0) {
      throw new Failure(
        `There is no ${group ? 'TaskGroup' : 'Task'} named ${missing.join(' or ')} in this namespace.`,
        'Check the name, or choose another namespace with -n.',
      );
    }
  };

export const submit = updateTasks('submit');
export const cancel = updateTasks('cancel');
