export interface Series {
  name: string;
  samples: number;
  median: number;
  p95: number;
}

/** One comparison. Each ratio is a series' median over the baseline's. */
export interface Figure {
  /** For a program that picks figures, as the chart does. */
  id?: string;
  title: string;
  unit: 'ms' | 's' | 'MB' | 'mCPU' | 'CPU-s';
  baseline: string;
  rows: (Series & { ratio: number })[];
  aims: { aim: string; met: boolean }[];
  /** What a reader must know beside the numbers, failures first of all. */
  notes?: string[];
}

/** What `--json` prints. */
export interface Report {
  machine: { cpu: string | undefined; cores: number; memoryGiB: number; load: number | undefined };
  results: Record<string, Figure[]>;
  /** Why a benchmark ended early, by its name. */
  failures: Record<string, string>;
}

export function series(name: string, samples: number[]): Series {
  const sorted = samples.toSorted((a, b) => a - b);
  const quantile = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? NaN;
  const median = (quantile(0.5) + (sorted[Math.floor(sorted.length / 2)] ?? NaN)) / 2;
  return { name, samples: samples.length, median, p95: quantile(0.95) };
}

export function against(baseline: Series, ...others: Series[]): Pick<Figure, 'baseline' | 'rows'> {
  const rows = [baseline, ...others].map((row) => ({ ...row, ratio: row.median / baseline.median }));
  return { baseline: baseline.name, rows };
}

export function amount(value: number, unit: Figure['unit']): string {
  return `${value.toFixed(value < 10 ? 2 : 1)} ${unit}`;
}

export function render({ title, unit, rows, aims, notes = [] }: Figure): string {
  const width = Math.max(...rows.map(({ name }) => name.length));
  const line = (name: string, ...cells: string[]): string =>
    `  ${name.padEnd(width)}${cells.map((cell) => cell.padStart(13)).join('')}`;
  return [
    title,
    line('', 'samples', 'median', 'p95', 'ratio'),
    ...rows.map(({ name, samples, median, p95, ratio }) =>
      line(
        name,
        String(samples),
        samples > 0 ? amount(median, unit) : '-',
        samples > 1 ? amount(p95, unit) : '-',
        Number.isFinite(ratio) ? ratio.toFixed(ratio < 0.1 ? 3 : 2) : '-',
      ),
    ),
    ...aims.map(({ aim, met }) => `  ${met ? 'met' : 'MISSED'}: ${aim}`),
    ...notes.map((note) => `  ${note}`),
    '',
  ].join('\n');
}
