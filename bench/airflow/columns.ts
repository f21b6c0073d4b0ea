import { runMeasures, type Measure } from './measures.ts';

export interface StockSetup {
  product: 'stock';
  executor: 'CeleryExecutor' | 'LocalExecutor' | 'KubernetesExecutor';
  /** The scheduler's variables. */
  tuning?: Record<string, string>;
}

export interface PlenumSetup {
  product: 'plenum';
  /** The manifest's `spec.executor`. */
  executor?: { kubernetes?: { warmPods?: number; reuse?: object; preload?: string[] }; celery?: object };
}

export type Setup = StockSetup | PlenumSetup;

export interface Column {
  title: string;
  setup: Setup;
  /** What it takes part in. Asked for by name, it takes part in any measure, unless it is `limited`. */
  measures: readonly Measure[];
  limited?: true;
}

// The scheduler otherwise sleeps for a second whenever a loop finds nothing to do, which is in most hops.
const awake = { AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME: '0.05' };
// With more than two cores, the default forks a pool of processes for each batch that it sends.
const inlineSending = { AIRFLOW__CELERY__SYNC_PARALLELISM: '1' };

const ofCluster = ['provision', 'dag-sync', 'idle'] as const;
const preload = ['pandas'];

/** By short name, in the order in which they run: each is a small change from the one before. */
export const columns = {
  plenum: {
    title: 'Plenum',
    setup: { product: 'plenum' },
    measures: [...runMeasures, ...ofCluster, 'password-change'],
  },
  cold: {
    title: 'Plenum, warmPods: 0',
    setup: { product: 'plenum', executor: { kubernetes: { warmPods: 0 } } },
    measures: ['task-start'],
    limited: true,
  },
  preload: {
    title: 'Plenum, preload',
    setup: { product: 'plenum', executor: { kubernetes: { preload } } },
    measures: ['pandas'],
    limited: true,
  },
  reuse: {
    title: 'Plenum, reuse',
    setup: { product: 'plenum', executor: { kubernetes: { reuse: {} } } },
    measures: [...runMeasures, 'idle'],
  },
  'reuse-preload': {
    title: 'Plenum, reuse and preload',
    setup: { product: 'plenum', executor: { kubernetes: { reuse: {}, preload } } },
    measures: ['pandas'],
    limited: true,
  },
  'plenum-celery': {
    title: 'Plenum, Celery',
    setup: { product: 'plenum', executor: { celery: {} } },
    measures: runMeasures,
  },
  celery: {
    title: 'Stock Celery',
    setup: { product: 'stock', executor: 'CeleryExecutor' },
    measures: [...runMeasures, ...ofCluster],
  },
  'celery-tuned': {
    title: 'Stock Celery, tuned',
    setup: { product: 'stock', executor: 'CeleryExecutor', tuning: { ...awake, ...inlineSending } },
    // Idle CPU is what the tuning costs.
    measures: [...runMeasures, 'idle'],
  },
  local: {
    title: 'Stock Local',
    setup: { product: 'stock', executor: 'LocalExecutor' },
    measures: runMeasures,
  },
  'local-tuned': {
    title: 'Stock Local, tuned',
    setup: { product: 'stock', executor: 'LocalExecutor', tuning: awake },
    measures: runMeasures,
  },
  kubernetes: {
    title: 'Stock Kubernetes',
    setup: { product: 'stock', executor: 'KubernetesExecutor' },
    // Its whole runs take minutes.
    measures: ['task-start', ...ofCluster],
  },
} satisfies Record<string, Column>;

export type ColumnName = keyof typeof columns;
export const columnNames = Object.keys(columns) as ColumnName[];

/** The columns that have something to measure, each with just those measures. */
export function chooseColumns(
  wanted: readonly Measure[],
  named: readonly ColumnName[] | undefined,
): Column[] {
  return columnNames
    .filter((name) => named?.includes(name) ?? true)
    .map((name): Column => {
      const column: Column = columns[name];
      const takes = (measure: Measure): boolean =>
        column.measures.includes(measure) ||
        (named !== undefined && !column.limited && measure !== 'password-change');
      return { ...column, measures: wanted.filter(takes) };
    })
    .filter(({ measures }) => measures.length > 0);
}

/** Whether tasks run in processes that were started ahead and outlive them. */
export function hasStandingWorkers(setup: Setup): boolean {
  return setup.product === 'stock'
    ? setup.executor !== 'KubernetesExecutor'
    : setup.executor?.celery !== undefined;
}
