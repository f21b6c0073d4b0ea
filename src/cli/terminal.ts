import { stripVTControlCharacters } from 'node:util';

const codes = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Style = keyof typeof codes;
export type Paint = (style: Style, text: string) => string;

export function isInteractive(stream: { isTTY?: boolean }, env = process.env): boolean {
  return stream.isTTY === true && env.TERM !== 'dumb';
}

export function painterFor(stream: { isTTY?: boolean }, env = process.env): Paint {
  if (env.NO_COLOR || !isInteractive(stream, env)) return (_style, text) => text;
  return (style, text) => `\x1b[${codes[style]}m${text}\x1b[0m`;
}

export function widthOf(text: string): number {
  return stripVTControlCharacters(text).length;
}

/** Strips terminal control characters from text that came from a cluster. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\n\t]/gu, '');
}

export function indent(text: string, spaces = 2): string {
  return text.replaceAll(/^(?=.)/gm, ' '.repeat(spaces));
}

/** Rounded down to one unit, as kubectl shows ages. */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 120) return `${seconds}s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)}m`;
  if (seconds < 48 * 3600) return `${Math.floor(seconds / 3600)}h`;
  return `${Math.floor(seconds / 86_400)}d`;
}

export function age(timestamp: string | undefined): string {
  return timestamp ? duration(Date.now() - Date.parse(timestamp)) : '-';
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

export function abridged(items: string[], most: number): string[] {
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : items;
}
