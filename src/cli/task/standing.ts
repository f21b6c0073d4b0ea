import { stateOf } from '../../api/tasks/fields.ts';
import type { Task } from '../../client/index.ts';
import { awaitedTask } from '../../tasks/awaited.ts';
import { table } from '../output.ts';
import { age, count, indent, plain, type Paint } from '../terminal.ts';
import { byTurn, causeOf, commandFor, paintedState, progressOf } from './queue.ts';

/** Where a task stands among the unfinished ones. */
export interface Standing {
  /** The task that it waits for, then the one that that one waits for, and so on. */
  waitsFor: Task[];
  /** Those that get room before it. */
  ahead?: Task[];
  running?: Task[];
}

const wantsRoom = (task: Task) => ['Ready', 'QuotaBlocked'].includes(stateOf(task));

export const isWaiting = (task: Task): boolean => wantsRoom(task) || stateOf(task) === 'Postponed';

export function standingOf(task: Task, unfinished: Task[] | undefined): Standing {
  if (!unfinished) return { waitsFor: [] };
  const others = new Map(unfinished.map((other) => [other.metadata.name, other]));
  others.delete(task.metadata.name);
  const running = [...others.values()].filter((other) => ['Pending', 'Running'].includes(stateOf(other)));
  const ahead = [...others.values()]
    .filter((other) => wantsRoom(other) && byTurn(other, task) < 0)
    .sort(byTurn);

  const waitsFor: Task[] = [];
  for (let next = awaited(task, others); next; next = awaited(next, others)) {
    waitsFor.push(next);
    others.delete(next.metadata.name);
  }
  return wantsRoom(task) ? { waitsFor, ahead, running } : { waitsFor };
}

function awaited(task: Task, others: Map<string, Task>): Task | undefined {
  return others.get(awaitedTask(task) ?? '');
}

const namesShown = 5;

export function explanation(
  task: Task,
  { waitsFor, ahead = [], running = [] }: Standing,
  paint: Paint,
): string {
  const describe = (each: Task) => {
    const details = [each.status?.reason, progressOf(each)].filter(
      (detail) => detail && detail !== stateOf(each),
    );
    const state = paintedState(each, paint) + (details.length > 0 ? ` (${details.join(', ')})` : '');
    return `${each.metadata.name} is ${state}. ${causeOf(each)}`.trim();
  };
  const roster = (title: string, tasks: Task[]) => {
    const names = tasks.slice(0, namesShown).map(({ metadata }) => metadata.name);
    const more = tasks.length > namesShown ? ', …' : '';
    return tasks.length > 0 && `${title}: ${count(tasks.length, 'task')} (${names.join(', ')}${more})`;
  };
  const section = (title: string, text: string) => text && `\n${paint('bold', title)}\n${indent(text)}`;
  const { events = [], report, startedAt } = task.status ?? {};
  const eventRows = events.map(({ kind, reason, count: times, last }) => [
    `${age(last)} ago`,
    times > 1 ? `${kind} ×${times}` : kind,
    plain(reason),
  ]);

  return [
    describe(task),
    ...waitsFor.map((other, depth) => indent(`└ ${describe(other)}`, 2 * depth + 2)),
    roster('Ahead of it', ahead),
    roster('Running', running),
    section('Errors that it reported', plain(report?.errors?.join('\n') ?? '')),
    section('Events', table(eventRows)),
    stateOf(task) === 'Created' && task.spec.hold && `\nSubmit it with \`${commandFor(task, 'submit')}\`.`,
    stateOf(task) === 'Failed' && startedAt && `\nIts output: \`${commandFor(task, 'logs')}\`.`,
  ]
    .filter(Boolean)
    .join('\n');
}
