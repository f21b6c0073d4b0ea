// `npm test`, `npm run test:full` and `npm run coverage`.
import { Command } from 'commander';
import { join } from 'node:path';
import { messageOf } from '../../src/kube/errors.ts';
import { findHome } from '../../src/local/home.ts';
import { describe, down } from '../../src/local/index.ts';
import { packagePath } from '../../src/package-root.ts';
import { Checkpoint, describeSource } from './checkpoint.ts';
import { startCluster } from './cluster.ts';
import { coverageSummary, removeCoverage } from './coverage.ts';
import { planRun, type Job, type Plan } from './plan.ts';
import { duration, fileCount, hasPassed, resultLine, summary, type FileResult } from './results.ts';
import { runFiles } from './run-files.ts';
import { fileKey, findFiles, selectFiles, UnknownNameError, type TestFile } from './selection.ts';
import { suites } from './suites.ts';

const command = new Command('npm test --')
  .argument('[names...]', 'suites, paths, short names of files, or SUITE/NAME')
  .option('--full', 'include the slow suites, and skip the files that have passed on this source')
  .option('--fresh', 'with --full, also run the files that have already passed')
  .option('--coverage', 'measure the coverage of the suites that run the source in process')
  .parse();
const { full = false, fresh = false, coverage = false } = command.opts<Record<string, boolean>>();

const selected = select(command.args);
const checkpoint = await openCheckpoint();
const resumes = full && checkpoint !== undefined;
const plan = planRun(selected, resumes && !fresh ? checkpoint.passed(selected) : [], { coverage });
if (plan.skipped.length > 0) announceSkipped(plan);
else if (coverage) removeCoverage();

// An interruption ends the running suites, but not this script, which may have a cluster to take down.
const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interruption.abort());

const results = new Map<string, FileResult>();
const errors: string[] = [];
let clusterFailed = false;

const ownsCluster = plan.needsCluster && !(await describe());
for (const lanes of plan.stages) await Promise.all(lanes.map(runLane));
if (ownsCluster) await down().catch((error) => recordError('Stopping the local cluster', error));

const finished = new Set([...results.keys(), ...plan.skipped.map(fileKey)]);
const run = {
  results: [...results.values()],
  passedEarlier: plan.skipped,
  notRun: selected.filter((file) => !finished.has(fileKey(file))),
  errors,
  seconds: process.uptime(),
};
if (coverage) console.log(`\n${coverageSummary()}`);
console.log(`\n${summary(run)}`);
if (!hasPassed(run)) {
  if (resumes) console.log('Without --fresh, the same command goes on with the files that have not passed.');
  process.exitCode = 1;
}

function select(names: string[]): TestFile[] {
  if (names.length === 0) return suites.filter(({ slow }) => full || !slow).flatMap(findFiles);
  try {
    return selectFiles(suites.flatMap(findFiles), names);
  } catch (error) {
    if (error instanceof UnknownNameError) command.error(error.message, { exitCode: 2 });
    throw error;
  }
}

async function openCheckpoint(): Promise<Checkpoint | undefined> {
  const source = await describeSource(packagePath('')).catch((error) => {
    console.log(`No result of this run is kept, because Git can't describe the source: ${messageOf(error)}`);
  });
  const settings = Object.entries(process.env).filter(([name]) => /^(PLENUM_|CASES$)/.test(name));
  const variant = [coverage, settings.map((setting) => setting.join('=')).toSorted()];
  return source ? new Checkpoint(join(findHome().cache, 'test-runs'), source, variant) : undefined;
}

function announceSkipped({ skipped }: Plan): void {
  console.log(`Skipping ${fileCount(skipped)} that already passed on this source. --fresh runs them again.`);
}

async function runLane(jobs: Job[]): Promise<void> {
  for (const job of jobs) {
    if (interruption.signal.aborted) return;
    await (job.kind === 'cluster' ? runClusterJob() : runTestJob(job));
  }
}

async function runClusterJob(): Promise<void> {
  console.log('== Starting the local cluster. The first start builds its images, which takes minutes.');
  const started = process.uptime();
  try {
    await startCluster();
    console.log(`== The local cluster is up, after ${duration(process.uptime() - started)}`);
  } catch (error) {
    clusterFailed = true;
    recordError('Starting the local cluster', error);
  }
}

async function runTestJob(job: Job & { kind: 'tests' }): Promise<void> {
  if (job.suite.realPods && clusterFailed) return;
  const title = [...new Set(job.files.map(({ suite }) => suite))].join(', ');
  console.log(`== ${title}: ${fileCount(job.files)}`);
  const options = { coverage: job.coverage, signal: interruption.signal, onResult: recordResult };
  try {
    await runFiles(job.suite, job.files, options);
  } catch (error) {
    if (interruption.signal.aborted) return;
    recordError(title, error);
    // Any of its files may be the cause, so a resumed run must not take them as passed.
    for (const result of job.files.flatMap((file) => results.get(fileKey(file)) ?? []))
      checkpoint?.record({ ...result, failures: [messageOf(error)] });
  }
}

function recordResult(result: FileResult): void {
  checkpoint?.record(result);
  results.set(fileKey(result), result);
  console.log(resultLine(result));
}

function recordError(title: string, error: unknown): void {
  const message = `${title}: ${messageOf(error)}`;
  console.error(message);
  errors.push(message);
}
