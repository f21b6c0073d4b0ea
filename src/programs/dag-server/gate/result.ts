import type { CheckResult, GateProblem } from '../../../api/airflow/gate.ts';
import type { CheckReport, DagsByFile, GateSettings } from '../protocol.ts';

const maxProblems = 5;
const maxProblemLength = 2000;
const maxNamedDags = 10;

export const dagIdsOf = (dags: DagsByFile): string[] => [...new Set(Object.values(dags).flat())].toSorted();

/** Applies the source's limits to what a check found, and cuts that to a size that fits a status. */
export function resultOf(
  { problems: found, dags, removedDags = [] }: CheckReport,
  { maxRemovedDags = Infinity }: Partial<GateSettings> = {},
): CheckResult {
  const named = removedDags.slice(0, maxNamedDags);
  const list = `${named.join(', ')}${removedDags.length > named.length ? ', …' : ''}`;
  const removal = `It removes ${removedDags.length} of the live DAGs (${list}), and gate.maxRemovedDags is ${maxRemovedDags}.`;
  // A file that fails has no DAGs, which needs no second message.
  const problems = found.length === 0 && removedDags.length > maxRemovedDags ? [{ message: removal }] : found;
  return {
    problems: problems.slice(0, maxProblems).map(shortened),
    problemCount: problems.length,
    dagCount: dags && dagIdsOf(dags).length,
    removedDags: named,
  };
}

/** Keeps the first line, which says what failed, and the end, which says why. */
function shortened({ file, message }: GateProblem): GateProblem {
  if (message.length <= maxProblemLength) return { file, message };
  const first = (message.split('\n', 1)[0] ?? '').slice(0, maxProblemLength / 4);
  return { file, message: `${first}\n...${message.slice(first.length + 4 - maxProblemLength)}` };
}
