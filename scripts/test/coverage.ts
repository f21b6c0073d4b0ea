// Sums up the reports that Vitest and coverage.py leave in coverage/.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../../src/local/run.ts';
import { packagePath } from '../../src/package-root.ts';

interface Ratio {
  covered: number;
  total: number;
}

interface Coverage {
  lines: Ratio;
  branches: Ratio;
}

type PythonTotals = Record<'covered_lines' | 'num_statements' | 'covered_branches' | 'num_branches', number>;

export const coverageSettings = '--rcfile=scripts/test/coveragerc';

export function removeCoverage(): void {
  rmSync(packagePath('coverage'), { recursive: true, force: true });
}

export async function reportPythonCoverage(tools: string): Promise<void> {
  for (const verb of ['combine', 'json', 'html'])
    await run([join(tools, 'coverage'), verb, coverageSettings], { cwd: packagePath('') });
}

export function coverageSummary(): string {
  const rows = [...typeScriptCoverage(), ...pythonCoverage()].map(
    ([folder, { lines, branches }]) =>
      `  ${folder.padEnd(8)} lines ${percent(lines)}, branches ${percent(branches)}`,
  );
  return ['Coverage (by file in coverage/typescript and coverage/python/html)', ...rows].join('\n');
}

function typeScriptCoverage(): [string, Coverage][] {
  const byFile = readReport<Record<string, Coverage>>('typescript/coverage-summary.json');
  if (!byFile) return [];
  return ['src', 'console'].map((folder) => {
    const files = Object.entries(byFile).filter(([path]) => path.startsWith(`${packagePath(folder)}/`));
    const sum = (kind: keyof Coverage): Ratio => ({
      covered: files.reduce((count, [, file]) => count + file[kind].covered, 0),
      total: files.reduce((count, [, file]) => count + file[kind].total, 0),
    });
    return [folder, { lines: sum('lines'), branches: sum('branches') }];
  });
}

function pythonCoverage(): [string, Coverage][] {
  const totals = readReport<{ totals: PythonTotals }>('python/coverage.json')?.totals;
  if (!totals) return [];
  const lines = { covered: totals.covered_lines, total: totals.num_statements };
  return [['python', { lines, branches: { covered: totals.covered_branches, total: totals.num_branches } }]];
}

/** Absent if none of that language's suites ran. */
function readReport<T>(name: string): T | undefined {
  const file = packagePath(`coverage/${name}`);
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as T) : undefined;
}

function percent({ covered, total }: Ratio): string {
  return `${((100 * covered) / total).toFixed(1)}% (${covered} of ${total})`;
}
