import { stateOf } from '../../api/tasks/fields.ts';
import type { Task } from '../../client/index.ts';
import { table } from '../output.ts';
import { age, count, indent, plain, type Paint } from '../terminal.ts';
import { causeOf, commandFor, paintedState, progressOf } from './queue.ts';
import type { QueuePosition } from './queue-position.ts';

const namesShown = 5;

export function explanation(
  task: Task,
  { waitsFor, ahead = [], running = [] }: QueuePosition,
  paint: Paint,
): string {
  const describe = (each: Task) => {
    const details = [each.status?.reason, progressOf(each)].filter(
      (detail) => detail && detail !== stateOf(each),
    );
    const state = paintedState(each, paint) + (details.length > 0 ? ` (${details.join(', ')})` : '');
    return `${each.metadata.name} is ${state}. ${causeOf(each)}`.trim();
  };
  const taskNames = (title: string, tasks: Task[]) => {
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
    taskNames('Ahead of it', ahead),
    taskNames('Running', running),
    section('Errors that it reported', plain(report?.errors?.join('\n') ?? '')),
    section('Events', table(eventRows)),
    stateOf(task) === 'Created' && task.spec.hold && `\nSubmit it with \`${commandFor(task, 'submit')}\`.`,
    stateOf(task) === 'Failed' && startedAt && `\nIts output: \`${commandFor(task, 'logs')}\`.`,
  ]
    .filter(Boolean)
    .join('\n');
}
