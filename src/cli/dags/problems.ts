import type { Findings } from '../../api/airflow/gate.ts';
import { count, indent, plain } from '../terminal.ts';

/** Each problem's file and message. A status holds only the first few, so the rest are counted. */
export function describeProblems({ problems = [], problemCount = 0 }: Findings): string {
  const shown = problems.map(({ file, message }) => {
    const text = plain(message).trimEnd();
    return file ? `${plain(file)}\n${indent(text)}` : text;
  });
  const more = problemCount - problems.length;
  return [...shown, ...(more > 0 ? [`and ${count(more, 'more problem')}`] : [])].join('\n');
}
