// Decides which files run, and in which process.
import type { FileResult } from './results.ts';
import { fileKey, type TestFile } from './selection.ts';
import { stages, suites, type AnySuite, type Step } from './suites.ts';

export type Job =
  { kind: 'cluster' } | { kind: 'tests'; suite: AnySuite; files: TestFile[]; coverage: boolean };

export interface Plan {
  /** Stages of lanes of jobs, as in `stages`. */
  stages: Job[][][];
  skipped: FileResult[];
  needsCluster: boolean;
}

export function planRun(selected: TestFile[], passed: FileResult[], { coverage = false } = {}): Plan {
  const passedKeys = new Set(passed.map(fileKey));
  const isPending = (file: TestFile) => !passedKeys.has(fileKey(file));
  const needsCluster = suites.some(
    ({ name, realPods }) => realPods && selected.some((file) => file.suite === name && isPending(file)),
  );

  function jobsFor(step: Step): Job[] {
    if (step === 'start the cluster') return needsCluster ? [{ kind: 'cluster' }] : [];
    const own = selected.filter((file) => step.includes(file.suite));
    const suite = suites.find(({ name }) => step.includes(name));
    if (!suite || !own.some(isPending)) return [];
    const measured = coverage && suite.measured === true;
    // A coverage report counts only the files of one process, so those all run again.
    return [{ kind: 'tests', suite, files: measured ? own : own.filter(isPending), coverage: measured }];
  }

  const planned = stages.map((lanes) => lanes.map((lane) => lane.flatMap(jobsFor)));
  const running = new Set(
    planned.flat(2).flatMap((job) => (job.kind === 'tests' ? job.files.map(fileKey) : [])),
  );
  return { stages: planned, skipped: passed.filter((file) => !running.has(fileKey(file))), needsCluster };
}
