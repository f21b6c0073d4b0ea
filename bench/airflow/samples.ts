import { against, series, type Figure, type Series } from '../figures.ts';

/** The measures that have stock Airflow as their baseline. */
export const comparisons = ['task-start', 'chain', 'fan-out', 'provision', 'dag-sync', 'idle'] as const;
export const measures = [...comparisons, 'password-change'] as const;
export type Measure = (typeof measures)[number];

export const columns = {
  stock: 'Stock Airflow',
  tuned: 'Stock, batch size tuned',
  cold: 'Plenum, warmPods: 0',
  plenum: 'Plenum',
  operator: 'Plenum’s operator',
  samePassword: 'The same password',
  newPassword: 'A new password',
} as const;

type Table = Exclude<Measure, 'idle'> | 'idle-cpu' | 'idle-memory';
type Median = (column: string) => number;

/** An aim is checked only if its figure was measured. */
type Aim = Figure['aims'][number] & { figure: number };

interface Layout {
  title: string;
  unit?: Figure['unit'];
  baseline?: string;
  aims: (median: Median) => Aim[];
  note?: string;
}

function faster(median: Median, column: string, times: number): Aim {
  const figure = median(columns.stock) / median(column);
  return {
    aim: `${column} ${times} times as fast as stock (${figure.toFixed(1)})`,
    figure,
    met: figure >= times,
  };
}

function under(aim: string, limit: number, figure: number): Aim {
  return { aim, figure, met: figure < limit };
}

function layouts({ chain, fanOut }: { chain: number; fanOut: number }): Record<Table, Layout> {
  const { stock, plenum, cold, operator, samePassword, newPassword } = columns;
  return {
    'task-start': {
      title: 'one task, from queued to its first line',
      aims: (median) => [faster(median, plenum, 20), faster(median, cold, 2)],
    },
    chain: {
      title: `${chain} tasks in a row, the whole run`,
      aims: (median) => [faster(median, plenum, 3)],
      note: 'A chain drains the warm pool: only its first tasks are sure to find a pod waiting.',
    },
    'fan-out': {
      title: `${fanOut} tasks at once, the whole run`,
      aims: (median) => [faster(median, plenum, 2)],
    },
    provision: {
      title: 'from a manifest to ready',
      aims: (median) => [
        under('within 1.3 times the bare sequence', 1.3, median(plenum) / median(stock)),
        under('under 60 s', 60, median(plenum)),
      ],
    },
    'dag-sync': {
      title: 'from a commit and a request to sync, until its DAG can be triggered',
      aims: (median) => [under('under 5 s', 5, median(plenum))],
      note: 'Stock Airflow is asked to reparse the file. Unasked, it looks at Git every 300 s.',
    },
    'idle-cpu': { title: 'CPU of an idle cluster', unit: 'mCPU', aims: () => [] },
    'idle-memory': {
      title: 'working set of an idle cluster',
      unit: 'MB',
      aims: (median) => [under('the operator under 120 MB', 120, median(operator))],
    },
    'password-change': {
      title: 'from editing the admin Secret to a verified login',
      baseline: samePassword,
      aims: (median) => [under('within 30 s', 30, median(newPassword))],
    },
  };
}

/** All that has been measured so far, and all that failed to be. */
export class Samples {
  readonly #layouts: Record<Table, Layout>;
  readonly #values = new Map<string, Map<string, number[]>>();
  readonly #notes = new Map<string, string[]>();

  constructor(sizes: { chain: number; fanOut: number }) {
    this.#layouts = layouts(sizes);
  }

  add(table: Table, column: string, ...values: number[]): void {
    const rows = this.#values.get(table) ?? new Map<string, number[]>();
    this.#values.set(table, rows.set(column, [...(rows.get(column) ?? []), ...values]));
  }

  fail(measure: Measure, column: string, cause: string): void {
    const table = measure === 'idle' ? 'idle-memory' : measure;
    this.add(table, column);
    this.#notes.set(table, [...(this.#notes.get(table) ?? []), `FAILED: ${column}. ${cause}`]);
  }

  figures(): Figure[] {
    return Object.entries(this.#layouts).flatMap(([table, layout]) => {
      const { title, unit = 's', baseline = columns.stock, aims, note } = layout;
      const rows = this.#values.get(table);
      if (!rows) return [];
      const row = (column: string): Series => series(column, rows.get(column) ?? []);
      const others = new Set([...Object.values(columns).filter((name) => rows.has(name)), ...rows.keys()]);
      others.delete(baseline);
      return {
        title: `${table}: ${title}`,
        unit,
        ...against(row(baseline), ...[...others].map(row)),
        aims: aims((column) => row(column).median)
          .filter(({ figure }) => Number.isFinite(figure))
          .map(({ aim, met }) => ({ aim, met })),
        notes: [...(this.#notes.get(table) ?? []), ...(note ? [note] : [])],
      };
    });
  }
}
