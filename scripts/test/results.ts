// What is known of each file that has run, and how the runner prints it.
import type { TestFile } from './selection.ts';

/** vitest-reporter.ts and pytest_reporter.py send one as each file ends, as a line of JSON. */
export interface FileResult extends TestFile {
  passed: number;
  /** Each names a test, and says why it failed. A skipped test has failed. */
  failures: string[];
  seconds: number;
  /** In milliseconds since the epoch. */
  endedAt: number;
}

/** The file descriptor on which a reporter sends its results. */
export const resultsDescriptor = 3;

export interface Run {
  /** The results of this run. */
  results: FileResult[];
  /** Files that an earlier run passed on the same source. */
  passedEarlier: FileResult[];
  /** Selected files that have no result, as after an interruption. */
  notRun: TestFile[];
  /** Failures that belong to no file. */
  errors: string[];
  seconds: number;
}

const slowestListed = 10;
const mostFailuresListed = 10;
const longestFailure = 600;

export function hasPassed({ results, notRun, errors }: Run): boolean {
  return errors.length + notRun.length === 0 && results.every(({ failures }) => failures.length === 0);
}

export function resultLine({ suite, path, passed, failures, seconds }: FileResult): string {
  const heading = `${duration(seconds).padStart(7)}  ${suite.padEnd(13)}  ${path}`;
  return [`${heading}: ${counts(passed, failures.length)}`, ...failureLines(failures)].join('\n');
}

/** Repeats the failures, because the end of a long log is often all that is kept of it. */
export function summary({ results, passedEarlier, notRun, errors, seconds }: Run): string {
  const all = [...passedEarlier, ...results];
  const slowest = all.toSorted((a, b) => b.seconds - a.seconds).slice(0, slowestListed);
  const suiteLines = [...new Set([...all, ...notRun].map(({ suite }) => suite))].flatMap((suite) => {
    const own = <T extends TestFile>(files: T[]) => files.filter((file) => file.suite === suite);
    const failures = own(all).flatMap((result) => result.failures);
    const notes = [
      own(all).length > 0 && counts(passedIn(own(all)), failures.length),
      own(passedEarlier).length > 0 && `${fileCount(own(passedEarlier))} passed earlier`,
      own(notRun).length > 0 && `${fileCount(own(notRun))} NOT RUN`,
    ];
    const time = duration(elapsed(own(results))).padStart(7);
    return [`${time}  ${suite.padEnd(13)}  ${notes.filter(Boolean).join('; ')}`, ...failureLines(failures)];
  });
  const failed = all.flatMap(({ failures }) => failures).length + errors.length;
  const unfinished = notRun.length > 0 ? `, ${fileCount(notRun)} not run` : '';
  return [
    'Slowest files',
    ...slowest.map((result) => `${duration(result.seconds).padStart(7)}  ${result.path}`),
    '',
    'Suites (some ran side by side)',
    ...suiteLines,
    ...failureLines(errors),
    '',
    `${passedIn(all)} passed, ${failed} failed${unfinished}, in ${duration(seconds)}`,
  ].join('\n');
}

export function fileCount({ length }: TestFile[]): string {
  return length === 1 ? '1 file' : `${length} files`;
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${seconds.toFixed(1)}s`;
  return `${Math.floor(whole / 60)}m ${String(whole % 60).padStart(2, '0')}s`;
}

/** From the first file's start to the last one's end. */
function elapsed(results: FileResult[]): number {
  if (results.length === 0) return 0;
  const start = Math.min(...results.map(({ endedAt, seconds }) => endedAt / 1000 - seconds));
  return Math.max(...results.map(({ endedAt }) => endedAt / 1000)) - start;
}

function passedIn(results: FileResult[]): number {
  return results.reduce((sum, { passed }) => sum + passed, 0);
}

function counts(passed: number, failed: number): string {
  return failed > 0 ? `FAILED ${failed} of ${passed + failed}` : `ok, ${passed}`;
}

function failureLines(failures: string[]): string[] {
  return failures
    .slice(0, mostFailuresListed)
    .map((failure) => `         ${shorten(failure.replaceAll(/\s+/g, ' '))}`);
}

/** Keeps both ends, because a program's last words are usually the cause. */
function shorten(failure: string): string {
  if (failure.length <= longestFailure) return failure;
  return `${failure.slice(0, longestFailure / 2)} … ${failure.slice(-longestFailure / 2)}`;
}
