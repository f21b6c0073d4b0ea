import type { CheckResult, GateProblem } from '../../../api/airflow/gate.ts';
import type { CheckReport, DagsByFile, GateSettings } from '../protocol.ts';

const maxProblems = 5;
const maxProblemLength = 2000;
const maxNamedDags = 10;

export const dagIdsOf = (dags: DagsByFile): string[] => [...new Set(Object.values(dags).flat())].toSorted();

/** Applies the source's limits to what a check found, and cuts that to a size that fits a status. */
export function resultOf(
  report: CheckReport,
  { maxRemovedDags = Infinity }: Partial<GateSettings> = {},
): CheckResult {
  const { dags, removedDags = [] } = report;
  const problems = problemsOf(report, maxRemovedDags);
  return {
    problems: problems.slice(0, maxProblems).map(shortened),
    problemCount: problems.length,
    dagCount: dags && dagIdsOf(dags).length,
    removedDags: removedDags.slice(0, maxNamedDags),
  };
}

function problemsOf(
  { problems, dags, removedDags = [] }: CheckReport,
  maxRemovedDags: number,
): GateProblem[] {
  // A file that fails has no DAGs, which needs no second message.
  if (problems.length > 0) return problems;
  if (!dags) return [{ message: 'The check ended before the files were imported, and gave no cause.' }];
  if (removedDags.length <= maxRemovedDags) return [];
  const list = `${removedDags.slice(0, maxNamedDags).join(', ')}${removedDags.length > maxNamedDags ? ', …' : ''}`;
  const message = `It removes ${removedDags.length} of the live DAGs (${list}), and gate.maxRemovedDags is ${maxRemovedDags}.`;
  return [{ message }];
}

/** Keeps the first line, which says what failed, and the end, which says why. */
function shortened({ file, message }: GateProblem): GateProblem {
  if (message.length <= maxProblemLength) return { file, message };
  const first = (message.split('\n', 1)[0] ?? '').slice(0, maxProblemLength / 4);
  return { file, message: `${first}\n...${message.slice(first.length + 4 - maxProblemLength)}` };
}
