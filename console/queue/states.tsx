import type { VNode } from 'preact';
import type { TaskState } from '../../src/api/tasks/fields.ts';
import type { TaskRow } from '../../src/server/console/protocol.ts';
import { words } from '../ui/format.ts';
import { Badge, type Tone } from '../ui/tone.tsx';

export type Stage = 'running' | 'waiting' | 'held' | 'ended';

/** In the order in which a task passes through them. */
export const states: Record<TaskState, { tone: Tone; stage: Stage }> = {
  Created: { tone: 'quiet', stage: 'held' },
  Ready: { tone: 'warn', stage: 'waiting' },
  Postponed: { tone: 'warn', stage: 'waiting' },
  QuotaBlocked: { tone: 'warn', stage: 'waiting' },
  Pending: { tone: 'busy', stage: 'running' },
  Running: { tone: 'busy', stage: 'running' },
  Succeeded: { tone: 'good', stage: 'ended' },
  Failed: { tone: 'bad', stage: 'ended' },
  Canceled: { tone: 'quiet', stage: 'ended' },
};

export function StateBadge({ state }: { state: TaskState }): VNode {
  return <Badge tone={states[state].tone}>{words(state)}</Badge>;
}

export const unseen = 'The operator has not seen it yet. If this lasts, check that the operator runs.';

/** Higher priority first, then older. */
export const byQueueOrder = (a: TaskRow, b: TaskRow): number =>
  b.priority - a.priority || a.createdAt - b.createdAt || (a.name < b.name ? -1 : 1);

const stageOrder = { running: 0, waiting: 1, held: 2, ended: 3 };

/** Running tasks first, then waiting ones in queue order, then finished ones, the latest first. */
export const byRelevance = (a: TaskRow, b: TaskRow): number =>
  stageOrder[states[a.state].stage] - stageOrder[states[b.state].stage] ||
  (b.finishedAt ?? 0) - (a.finishedAt ?? 0) ||
  byQueueOrder(a, b);
