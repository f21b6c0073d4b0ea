import { plain } from '../terminal.ts';

interface Exception {
  exc_type: string;
  exc_value: string;
  frames?: { filename: string; lineno: number; name: string }[];
}

/** A line of a task's log, as Airflow's REST API gives it. */
export interface LogEntry {
  event: string;
  timestamp?: string | null;
  level?: string;
  /** The exception that was raised, and then those that led to it. */
  error_detail?: Exception[] | null;
}

/** One line, or several for a traceback. It can't move the terminal's cursor or change its colours. */
export function formatEntry({ timestamp, level, event, error_detail }: LogEntry): string {
  const time = timestamp && `${new Date(timestamp).toISOString().slice(0, 19)}Z`;
  const line = [time, level?.toUpperCase(), event].filter(Boolean).join(' ');
  return plain([line, ...(error_detail ?? []).toReversed().flatMap(traceback)].join('\n'));
}

export function exceptionOf({ error_detail }: LogEntry): string | undefined {
  const [raised] = error_detail ?? [];
  return raised && `${raised.exc_type}: ${raised.exc_value}`;
}

function traceback({ exc_type, exc_value, frames = [] }: Exception): string[] {
  return [
    'Traceback (most recent call last):',
    ...frames.map(({ filename, lineno, name }) => `  File "${filename}", line ${lineno}, in ${name}`),
    `${exc_type}: ${exc_value}`,
  ];
}
