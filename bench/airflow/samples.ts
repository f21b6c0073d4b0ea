import { against, amount, series, type Figure, type Series } from '../figures.ts';
import { columns, type Column } from './columns.ts';
import type { Measure } from './measures.ts';
import type { Aim, Table, TableId } from './tables.ts';

const titlesOf = (product: string): string[] =>
  Object.values<Column>(columns)
    .filter(({ setup }) => setup.product === product)
    .map(({ title }) => title);

const rowOrder = [...titlesOf('stock'), ...titlesOf('plenum')];

/** All that has been measured so far, and all that failed to be. */
export class Samples {
  readonly #tables: Table[];
  readonly #values = new Map<TableId, Map<string, number[]>>();
  readonly #notes = new Map<TableId, string[]>();

  constructor(tables: Table[]) {
    this.#tables = tables;
  }

  add(table: TableId, row: string, ...values: number[]): void {
    const rows = this.#values.get(table) ?? new Map<string, number[]>();
    this.#values.set(table, rows.set(row, [...(rows.get(row) ?? []), ...values]));
  }

  fail(measure: Measure, row: string, cause: string): void {
    const table = measure === 'idle' ? 'idle-memory' : measure;
    this.add(table, row);
    this.#notes.set(table, [...(this.#notes.get(table) ?? []), `FAILED: ${row}. ${cause}`]);
  }

  figures(): Figure[] {
    return this.#tables.flatMap(
      ({ id, title, unit = 's', baseline = columns.celery.title, aims = [], note }) => {
        const values = this.#values.get(id);
        if (!values) return [];
        const row = (name: string): Series => series(name, values.get(name) ?? []);
        const others = new Set([...rowOrder, ...values.keys()]);
        others.delete(baseline);
        const { rows } = against(row(baseline), ...[...others].map(row));
        return {
          id,
          title: `${id}: ${title}`,
          unit,
          baseline,
          rows: rows.filter(({ name }) => values.has(name)),
          aims: aims.flatMap((aim) => check(aim, unit, (name) => row(name).median)),
          notes: [...(this.#notes.get(id) ?? []), ...(note ? [note] : [])],
        };
      },
    );
  }
}

/** An aim is checked only if its figures were measured. */
function check(
  { row, relativeTo, atMost }: Aim,
  unit: Figure['unit'],
  median: (row: string) => number,
): Figure['aims'] {
  const figure = median(row) / (relativeTo ? median(relativeTo) : 1);
  if (!Number.isFinite(figure)) return [];
  const aim = relativeTo
    ? `${row} takes at most ${atMost} of the time of ${relativeTo} (${figure.toPrecision(3)})`
    : `${row} at most ${atMost} ${unit} (${amount(figure, unit)})`;
  return [{ aim, met: figure <= atMost }];
}
