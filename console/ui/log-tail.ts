export const keptLines = 10_000;
const longestLine = 10_000;
const blockLines = 100;

// oxlint-disable-next-line no-control-regex
const terminalCodes = /\x1b\[[\d;?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f]/g;

/** A line as a terminal would leave it: a progress bar that redraws itself shows its last state. */
function lastRedraw(line: string): string {
  const text = line.replace(/\r+$/, '');
  return text.slice(text.lastIndexOf('\r') + 1);
}

const cut = (line: string) => (line.length > longestLine ? `${line.slice(0, longestLine)} …` : line);
const printable = (line: string) => cut(lastRedraw(line).replaceAll(terminalCodes, ''));

/** The end of a log of any length, in blocks of lines of which only the last still changes. */
export class LogTail {
  /** How many lines have fallen off the start. */
  dropped = 0;
  readonly #full: string[] = [];
  #lines: string[] = [];
  #unfinished = '';

  append(text: string): void {
    const lines = (this.#unfinished + text).split('\n');
    const last = lines.pop() ?? '';
    // A closing carriage return may be half of a line's end, or the start of a redrawing.
    this.#unfinished = cut(lastRedraw(last)) + (last.endsWith('\r') ? '\r' : '');
    for (const line of lines) {
      if (this.#lines.push(`${printable(line)}\n`) < blockLines) continue;
      this.#full.push(this.#lines.join(''));
      this.#lines = [];
      if (this.#full.length * blockLines <= keptLines) continue;
      this.#full.shift();
      this.dropped += blockLines;
    }
  }

  /** Keys are stable, so only the last block is rendered again. */
  blocks(): { key: number; text: string }[] {
    return [...this.#full, this.#lines.join('') + printable(this.#unfinished)]
      .map((text, index) => ({ key: this.dropped + index * blockLines, text }))
      .filter(({ text }) => text);
  }
}
