import type { VNode } from 'preact';
import type { TaskRow } from '../../src/server/console/protocol.ts';
import { duration } from '../ui/format.ts';
import { now } from '../ui/time.tsx';
import { states } from './states.tsx';

export type TaskTimes = Pick<TaskRow, 'state' | 'createdAt' | 'startedAt' | 'finishedAt'>;

/** A task waits from its creation until its latest attempt starts, and then runs until it ends. */
export function spansOf({ state, createdAt, startedAt, finishedAt }: TaskTimes): {
  start: number;
  end: number;
  ran: boolean;
} {
  // Kubernetes' clock may be ahead of the browser's.
  const end = finishedAt ?? Math.max(now.value, startedAt ?? createdAt);
  // A task that is back in the queue still carries the start of its last attempt.
  const ran = startedAt !== undefined && (state === 'Running' || finishedAt !== undefined);
  return { start: ran ? startedAt : end, end, ran };
}

export function timesOf(times: TaskTimes): string {
  const { start, end, ran } = spansOf(times);
  const waited = `${times.finishedAt || ran ? 'Waited' : 'Waiting'} ${duration(start - times.createdAt)}`;
  return ran ? `${waited}, ${times.finishedAt ? 'ran' : 'running'} ${duration(end - start)}` : waited;
}

/** A task's life on an axis that runs from `from` to `to`. */
export function Bar({ times, from, to }: { times: TaskTimes; from: number; to: number }): VNode {
  const { start, end, ran } = spansOf(times);
  const at = (time: number) => Math.min(Math.max((time - from) / Math.max(to - from, 1), 0), 1) * 100;
  const between = (first: number, last: number) => ({ left: `${at(first)}%`, right: `${100 - at(last)}%` });
  return (
    <span class="bar" role="img" aria-label={timesOf(times)} title={timesOf(times)}>
      {start >= from && <span class="waiting" style={between(times.createdAt, start)} />}
      {ran && end >= from && <span class={`ran ${states[times.state].tone}`} style={between(start, end)} />}
    </span>
  );
}

export function Axis({ spanMs }: { spanMs: number }): VNode {
  return (
    <span class="axis">
      {[1, 0.75, 0.5, 0.25].map((share) => (
        <span key={share}>−{duration(spanMs * share)}</span>
      ))}
    </span>
  );
}

const minute = 60_000;
// Each divides by four into a round duration.
const spans = [1, 2, 4, 8, 20, 40, 60, 120, 240, 480, 720, 1440, 4 * 1440, 8 * 1440, 32 * 1440].map(
  (minutes) => minutes * minute,
);

/** The shortest round span that reaches back to `oldest`. */
export function spanSince(oldest: number): number {
  const age = now.value - oldest;
  return spans.find((span) => span >= age) ?? age;
}
