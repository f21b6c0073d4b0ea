import type { VNode } from 'preact';
import type { TaskRow } from '../../src/server/console/protocol.ts';
import { useLive } from '../data/live.ts';
import { byQueueOrder, StateBadge, states } from '../queue/states.tsx';
import { linkTo } from '../shell/route.ts';
import { numeral } from '../ui/format.ts';
import { Panel } from '../ui/layout.tsx';
import { Loaded } from '../ui/states.tsx';

const tasksShown = 5;

const wantsRoom = ({ state }: TaskRow) => state === 'Ready' || state === 'QuotaBlocked';

/** The tasks that this one waits for, grouped by why. */
function blockersOf(name: string, tasks: TaskRow[]): [title: string, tasks: TaskRow[]][] {
  const others = new Map(tasks.map((each) => [each.name, each]));
  const task = others.get(name);
  if (!task) return [];
  const chain: TaskRow[] = [];
  for (let link: TaskRow | undefined = task; link; link = others.get(link.awaited ?? '')) {
    others.delete(link.name);
    if (link !== task) chain.push(link);
  }
  if (!wantsRoom(task)) return [['By the queue’s rules, each for the next', chain]];
  return [
    ['Holding the room', tasks.filter(({ state }) => states[state].stage === 'running').sort(byQueueOrder)],
    [
      'Ahead of it',
      tasks
        .filter((each) => each !== task && wantsRoom(each) && byQueueOrder(each, task) < 0)
        .sort(byQueueOrder),
    ],
  ];
}

export function QueuePosition({ namespace, name }: { namespace: string; name: string }): VNode {
  const remote = useLive({ topic: 'tasks', namespace });
  const groups = blockersOf(name, remote.value ?? []).filter(([, tasks]) => tasks.length > 0);
  return (
    <Panel title="It waits for">
      <Loaded remote={remote}>
        {() => groups.length === 0 && <p class="nothing">No other task is in its way.</p>}
      </Loaded>
      {groups.map(([title, tasks]) => (
        <div class="line" key={title}>
          <h3>{`${title} (${numeral(tasks.length)})`}</h3>
          {tasks.slice(0, tasksShown).map((task) => (
            <a key={task.name} href={linkTo(namespace, 'tasks', task.name)}>
              <span>
                <strong class="clipped">{task.name}</strong>
                <small class="clipped">{task.message}</small>
              </span>
              <StateBadge state={task.state} />
            </a>
          ))}
          {tasks.length > tasksShown && <small>And {numeral(tasks.length - tasksShown)} more.</small>}
        </div>
      ))}
    </Panel>
  );
}
