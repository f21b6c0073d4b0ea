export const triggers = ['api-trigger', 'cron-trigger', 'asset-trigger'] as const;

/** Each is also the id of its DAG. */
export const wholeRuns = ['chain', 'fan-out', 'pandas', 'long-chain', 'wide-fan-out'] as const;
export type WholeRun = (typeof wholeRuns)[number];

/** The measures that run tasks. */
export const runMeasures = ['task-start', ...triggers, ...wholeRuns] as const;

export const measures = [...runMeasures, 'provision', 'dag-sync', 'idle', 'password-change'] as const;
export type Measure = (typeof measures)[number];

/** Names for several measures at once. */
export const groups: Record<string, readonly Measure[]> = {
  airflow: ['task-start', ...triggers, 'chain', 'fan-out', 'pandas', 'provision', 'dag-sync', 'idle'],
  'airflow-long': ['long-chain', 'wide-fan-out'],
  triggers,
};

export type Shapes = Record<WholeRun, { tasks: number; inARow: boolean }>;

/** A quick run has at most `size` tasks in each DAG. */
export function shapesOf(size = Infinity): Shapes {
  const shape = (tasks: number, inARow: boolean) => ({ tasks: Math.min(tasks, size), inARow });
  return {
    chain: shape(12, true),
    'fan-out': shape(36, false),
    pandas: shape(4, true),
    'long-chain': shape(40, true),
    'wide-fan-out': shape(100, false),
  };
}
