// Each figure's title, and the aims that it is held to.
import type { Figure } from '../figures.ts';
import { columns, type ColumnName } from './columns.ts';
import { wholeRuns, type Measure, type Shapes, type WholeRun } from './measures.ts';
import { hopParts, type HopPart } from './whole-run.ts';

export type TableId =
  Exclude<Measure, 'idle'> | 'idle-cpu' | 'idle-memory' | `${WholeRun}/${HopPart | 'cpu'}`;

/** The rows that are no system's column. */
export const otherRows = {
  operator: 'Plenum’s operator',
  samePassword: 'The same password',
  newPassword: 'A new password',
};

export interface Aim {
  row: string;
  /** With this, the limit is on the ratio of the two medians. */
  relativeTo?: string;
  atMost: number;
}

export interface Table {
  id: TableId;
  title: string;
  /** Seconds, if absent. */
  unit?: Figure['unit'];
  /** Stock Celery at its defaults, if absent. */
  baseline?: string;
  aims?: Aim[];
  note?: string;
}

const limit = (name: ColumnName, atMost: number): Aim => ({ row: columns[name].title, atMost });
const ratio = (name: ColumnName, atMost: number, other: ColumnName): Aim => ({
  ...limit(name, atMost),
  relativeTo: columns[other].title,
});
const withAndWithoutReuse = (atMost: number): Aim[] => [limit('plenum', atMost), limit('reuse', atMost)];

const reusedChain = [ratio('reuse', 0.2, 'celery'), ratio('reuse', 0.7, 'plenum-celery')];
const reusedFanOut = [ratio('reuse', 0.5, 'celery'), ratio('reuse', 0.7, 'plenum-celery')];

const wholeRunAims: Record<WholeRun, Aim[]> = {
  chain: [ratio('plenum', 1, 'celery'), ...reusedChain],
  'fan-out': [ratio('plenum', 4, 'celery'), ratio('plenum', 4.5, 'plenum-celery'), ...reusedFanOut],
  pandas: [],
  'long-chain': reusedChain,
  'wide-fan-out': reusedFanOut,
};

const hopTitles: Record<HopPart, string> = {
  scheduling: 'from a task’s end to the next one queued',
  dispatch: 'from queued to running',
  'start-up': 'from running to the first line',
  ending: 'from the first line to the task’s end',
};

/** What a default cluster used with a fixed pool and a scheduler that only polls, over stock's. Speed may not add to it. */
const idleRatios = { cpu: 1.61, memory: 1.18 };
const idleAims = (atMost: number): Aim[] => [
  ratio('plenum', atMost, 'kubernetes'),
  ratio('reuse', atMost, 'kubernetes'),
];

function wholeRunTables(id: WholeRun, { tasks, inARow }: Shapes[WholeRun]): Table[] {
  const what = `${tasks} tasks ${inARow ? 'in a row' : 'at once'}${id === 'pandas' ? ' that import pandas' : ''}`;
  const hop = (part: HopPart): Table => ({
    id: `${id}/${part}`,
    title: `each hop, ${hopTitles[part]}`,
    unit: 'ms',
    aims: part === 'scheduling' && id !== 'pandas' ? withAndWithoutReuse(100) : [],
  });
  return [
    { id, title: `${what}, the whole run`, aims: wholeRunAims[id] },
    ...hopParts.map(hop),
    { id: `${id}/cpu`, title: 'the whole machine’s CPU time for each task', unit: 'CPU-s' },
  ];
}

export function tables(shapes: Shapes): Table[] {
  const prompt = withAndWithoutReuse(0.5);
  return [
    ...wholeRuns.flatMap((id) => wholeRunTables(id, shapes[id])),
    { id: 'api-trigger', title: 'from a request for a run to its task’s first line', aims: prompt },
    { id: 'cron-trigger', title: 'from a cron time to its task’s first line', aims: prompt },
    { id: 'asset-trigger', title: 'from an asset event to its task’s first line', aims: prompt },
    {
      id: 'task-start',
      title: 'one task, from queued to its first line',
      aims: [ratio('plenum', 0.05, 'kubernetes'), ratio('cold', 0.5, 'kubernetes')],
    },
    {
      id: 'provision',
      title: 'from a manifest to ready',
      aims: [ratio('plenum', 1.3, 'celery'), limit('plenum', 60)],
    },
    {
      id: 'dag-sync',
      title: 'from a commit and a request to sync, until its DAG can be triggered',
      aims: [limit('plenum', 5)],
      note: 'Stock Airflow is asked to reparse the file. Unasked, it looks at Git every 300 s.',
    },
    {
      id: 'idle-cpu',
      title: 'CPU of an idle cluster',
      unit: 'mCPU',
      aims: idleAims(idleRatios.cpu),
    },
    {
      id: 'idle-memory',
      title: 'working set of an idle cluster',
      unit: 'MB',
      aims: [...idleAims(idleRatios.memory), { row: otherRows.operator, atMost: 120 }],
    },
    {
      id: 'password-change',
      title: 'from editing the admin Secret to a verified login',
      baseline: otherRows.samePassword,
      aims: [{ row: otherRows.newPassword, atMost: 30 }],
    },
  ];
}
