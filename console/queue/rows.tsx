import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { TaskRow } from '../../src/server/console/protocol.ts';
import { linkTo } from '../shell/route.ts';
import { duration, numeral, words } from '../ui/format.ts';
import { Ago, now } from '../ui/time.tsx';
import { Mark, Meter } from '../ui/tone.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { StateBadge, states, unseen } from './states.tsx';
import { Axis, Bar, spanSince, spansOf } from './timeline.tsx';

interface Props {
  namespace: string;
  tasks: TaskRow[];
}

const linked = ({ namespace, tasks }: Props) => ({
  label: 'Tasks',
  items: tasks,
  keyOf: ({ name }: TaskRow) => name,
  linkOf: ({ name }: TaskRow) => linkTo(namespace, 'tasks', name),
});

export function TaskList(props: Props): VNode {
  return (
    <div class="rows task-list">
      <div class="head" aria-hidden="true">
        {['Task', 'State', 'Why', 'Priority', 'Waited', 'Ran', 'Created'].map((column) => (
          <span key={column}>{column}</span>
        ))}
      </div>
      <VirtualList {...linked(props)} rowHeight={52}>
        {(task) => <Cells task={task} />}
      </VirtualList>
    </div>
  );
}

function Cells({ task }: { task: TaskRow }): VNode {
  const { name, state, work, subject, priority, createdAt, message = unseen, completed = 0, total } = task;
  const { start, end, ran } = spansOf(task);
  return (
    <>
      <span>
        <strong class="clipped">{name}</strong>
        <small class="clipped">{[work, subject].filter(Boolean).join(' · ')}</small>
      </span>
      <span>
        <StateBadge state={state} />
      </span>
      {state === 'Running' && total ? (
        <span class="progress">
          <Meter label="Progress" tone="busy" share={completed / total} />
          {`${numeral(completed)} of ${numeral(total)}`}
        </span>
      ) : (
        <span class="why" title={message}>
          {message}
        </span>
      )}
      <span>{priority}</span>
      <span>{duration(start - createdAt)}</span>
      <span>{ran ? duration(end - start) : '–'}</span>
      <Ago time={createdAt} />
    </>
  );
}

const hour = 3_600_000;
const windows = {
  'From the oldest': 0,
  'Last 20 minutes': hour / 3,
  'Last hour': hour,
  'Last day': 24 * hour,
};

export function TaskTimeline(props: Props): VNode {
  const [chosenMs, setChosenMs] = useState(0);
  const oldest = useMemo(
    () => props.tasks.reduce((time, { createdAt }) => Math.min(time, createdAt), Infinity),
    [props.tasks],
  );
  const spanMs = chosenMs || spanSince(oldest);
  return (
    <div class="rows task-timeline">
      <div class="head">
        <span class="spread">
          <select
            aria-label="Period"
            onChange={({ currentTarget }) => setChosenMs(Number(currentTarget.value))}
          >
            {Object.entries(windows).map(([label, ms]) => (
              <option key={label} value={ms}>
                {label}
              </option>
            ))}
          </select>
          <span class="legend">
            <span class="waiting" /> Waiting <span class="ran busy" /> Running
          </span>
        </span>
        <Axis spanMs={spanMs} />
      </div>
      <VirtualList {...linked(props)} rowHeight={30}>
        {(task) => (
          <>
            <span class="marked">
              <Mark tone={states[task.state].tone} label={words(task.state)} />
              <span class="clipped">{task.name}</span>
            </span>
            <Bar times={task} from={now.value - spanMs} to={now.value} />
          </>
        )}
      </VirtualList>
    </div>
  );
}
