import { painterFor, widthOf } from './terminal.ts';

export type Format = 'json' | 'yaml';

/** A command's result, on stdout. */
export class Output {
  readonly format: Format | undefined;
  readonly paint = painterFor(process.stdout);
  readonly #beforeWriting: () => void;

  constructor(format: Format | undefined, beforeWriting: () => void) {
    this.format = format;
    this.#beforeWriting = beforeWriting;
  }

  /** Prints `data` if -o asks for it, and otherwise what `describe` says of it. */
  async result(data: unknown, describe: () => string): Promise<void> {
    if (this.format) await this.data(data);
    else this.text(describe());
  }

  async data(data: unknown, format = this.format ?? 'json'): Promise<void> {
    if (format === 'json') return this.text(JSON.stringify(data, undefined, 2));
    this.text((await import('../yaml/write.ts')).toYaml(data));
  }

  /** One of a stream of results: a line of JSON, or a YAML document. */
  async item(data: unknown, describe: () => string): Promise<void> {
    if (this.format === 'json') return this.text(JSON.stringify(data));
    if (this.format === 'yaml') this.text('---');
    await this.result(data, describe);
  }

  text(text: string): void {
    this.#beforeWriting();
    if (text) process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
  }
}

/** Aligns cells in columns. They may be painted. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  }
  const padded = (cell: string, column: number) => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  return rows.map((row) => row.map(padded).join('   ').trimEnd()).join('\n');
}
