import type { VNode } from 'preact';
import type { Task, TaskReport } from '../../src/api/tasks/task.ts';
import { toYaml } from '../../src/yaml/write.ts';
import type { TaskReason } from '../../src/tasks/reasons.ts';
import { useLive } from '../data/live.ts';
import { StateBadge, states, unseen } from '../queue/states.tsx';
import { Bar, spansOf, timesOf, type TaskTimes } from '../queue/timeline.tsx';
import { linkTo } from '../shell/route.ts';
import { EventList } from '../ui/events.tsx';
import { numeral, words } from '../ui/format.ts';
import { Facts, PageHeader, Panel } from '../ui/layout.tsx';
import { Notice } from '../ui/notice.tsx';
import { Loaded, Missing } from '../ui/states.tsx';
import { Meter, type Tone } from '../ui/tone.tsx';
import { YamlView } from '../ui/yaml-view.tsx';
import { TaskActions } from './actions.tsx';
import { QueuePosition } from './queue-position.tsx';
import { Files, TaskLog } from './output.tsx';

export function TaskPage({ namespace, name }: { namespace: string; name: string }): VNode {
  const remote = useLive({ topic: 'task', namespace, of: name });
  const [task] = remote.value ?? [];
  return (
    <>
      <PageHeader
        title={name}
        trail={[['Queue', linkTo(namespace, 'tasks')]]}
        beside={task && <StateBadge state={task.status?.state ?? 'Created'} />}
      >
        {task && <TaskActions task={task} />}
      </PageHeader>
      <Loaded remote={remote}>
        {() =>
          task ? (
            <Details key={task.metadata.uid} task={task} />
          ) : (
            <Missing noun="task" namespace={namespace} name={name} />
          )
        }
      </Loaded>
    </>
  );
}

function Details({ task }: { task: Task }): VNode {
  const { metadata, spec, status = {} } = task;
  const { state = 'Created', reason = state, message = unseen, report, events = [] } = status;
  const { tone, stage } = states[state];
  const owner = metadata.ownerReferences?.[0];
  return (
    <>
      {reason !== ('Running' satisfies TaskReason) && state !== 'Succeeded' && (
        <Notice tone={tone} title={words(reason)}>
          {message}
        </Notice>
      )}
      <div class="panel">
        <Facts
          facts={{
            Kind: spec.kind,
            Addon: status.addon ?? spec.addon,
            Image: spec.container?.image,
            Subject: spec.subject,
            'Part of': owner && `${owner.kind} ${owner.name}`,
            Priority: status.priority ?? spec.priority ?? 0,
            Attempts: status.attempts ?? 0,
            Pod: status.pod,
          }}
        />
        <Timeline task={task} />
      </div>
      <div class="columns">
        <div class="stack">
          {stage === 'waiting' && <QueuePosition namespace={metadata.namespace ?? ''} name={metadata.name} />}
          <TaskLog task={task} />
          <details class="panel fold">
            <summary>Spec</summary>
            <YamlView label="Spec">{toYaml(spec)}</YamlView>
          </details>
        </div>
        <div class="stack">
          {report && <Progress report={report} tone={tone} />}
          <Files task={task} />
          <Panel title="Events">
            {events.length === 0 ? (
              <p class="nothing">Nothing has happened yet.</p>
            ) : (
              <EventList
                events={events.map(({ kind, reason: details, count, last }) => ({
                  warning: kind === 'Failed',
                  reason: kind,
                  message: details,
                  count,
                  at: Date.parse(last),
                }))}
              />
            )}
          </Panel>
        </div>
      </div>
    </>
  );
}

function Timeline({ task: { metadata, status = {} } }: { task: Task }): VNode {
  const instant = (time: string | undefined) => (time ? Date.parse(time) : undefined);
  const times: TaskTimes = {
    state: status.state ?? 'Created',
    createdAt: instant(metadata.creationTimestamp) ?? 0,
    startedAt: instant(status.startedAt),
    finishedAt: instant(status.finishedAt),
  };
  const clock = (time: number) =>
    new Date(time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'medium' });
  return (
    <div class="life">
      <Bar times={times} from={times.createdAt} to={spansOf(times).end} />
      <div class="spread">
        <small>{clock(times.createdAt)}</small>
        <span>{timesOf(times)}</span>
        <small>{times.finishedAt ? clock(times.finishedAt) : 'now'}</small>
      </div>
    </div>
  );
}

function Progress({ report, tone }: { report: TaskReport; tone: Tone }): VNode {
  const { total, completed = 0, activity = [], errors = [], result } = report;
  return (
    <Panel
      title="Progress"
      aside={total ? <span class="muted">{`${numeral(completed)} of ${numeral(total)}`}</span> : null}
    >
      <div class="report">
        {total ? <Meter label="Progress" tone={tone} share={completed / total} /> : null}
        {errors.length + activity.length > 0 && (
          <ul tabIndex={0} aria-label="What it reported">
            {errors.map((error) => (
              <li class="toned bad">{error}</li>
            ))}
            {activity.toReversed().map((entry) => (
              <li>{entry}</li>
            ))}
          </ul>
        )}
        {result && <YamlView label="Result">{toYaml({ result })}</YamlView>}
      </div>
    </Panel>
  );
}
