import type { VNode } from 'preact';
import type { Task } from '../../src/api/tasks/task.ts';
import { pathTo, request, requestJson } from '../data/requests.ts';
import { states } from '../queue/states.tsx';
import { goTo } from '../shell/route.ts';
import { Action } from '../ui/buttons.tsx';
import { ConfirmedAction } from '../ui/dialog.tsx';
import { resubmission } from './resubmission.ts';

export function TaskActions({ task }: { task: Task }): VNode {
  const { metadata, spec, status: { state = 'Created' } = {} } = task;
  const { namespace = '', name } = metadata;
  const ask = (action: string) => request(pathTo(namespace, 'tasks', name, action), { method: 'POST' });

  async function resubmit(): Promise<void> {
    const copy = await requestJson<Task>(pathTo(namespace, 'tasks'), {
      method: 'POST',
      json: resubmission(task),
    });
    goTo(namespace, 'tasks', copy.metadata.name);
  }

  if (states[state].stage === 'ended') {
    return (
      <Action class="primary" icon="again" run={resubmit} success="Resubmitted as a new task">
        Resubmit
      </Action>
    );
  }
  if (spec.cancel) return <span class="muted">Canceling…</span>;
  return (
    <>
      <ConfirmedAction
        icon="stop"
        question={`Cancel ${name}?`}
        consequence="If it has a pod, that is stopped. A cancel can’t be taken back, but you can resubmit the task as a new one."
        confirmLabel="Cancel the task"
        run={() => ask('cancel')}
      >
        Cancel
      </ConfirmedAction>
      {spec.hold && (
        <Action class="primary" icon="play" run={() => ask('submit')} success="Submitted">
          Submit
        </Action>
      )}
    </>
  );
}
