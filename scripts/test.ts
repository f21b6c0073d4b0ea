// Runs the suites named as arguments, or all but the slow ones, one after another, and adds up their results.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../src/kube/errors.ts';
import { defaultAirflow, newestAirflow } from '../src/local/images/catalog.ts';
import { describe, down } from '../src/local/index.ts';
import { ensurePrograms } from '../src/local/programs.ts';
import { packagePath } from '../src/package-root.ts';
import { ensurePythonTools } from './python-tools.ts';
import { summary, tally, type Tally } from './test-report.ts';

const onRealPods = ['e2e', 'shared', 'full', 'exclusive'];
const slow = ['pytest-newest', 'sweeps', 'full'];
const known = ['pytest', 'pytest-newest', 'unit', 'servers', 'api', 'sweeps', ...onRealPods];
const named = process.argv.slice(2).flatMap((suite) => (suite === 'all' ? known : suite));
const suites = named.length > 0 ? named : known.filter((suite) => !slow.includes(suite));
const unknown = suites.find((suite) => !known.includes(suite));
if (unknown) {
  console.error(`There is no suite "${unknown}". Choose from ${known.join(', ')}.`);
  process.exit(2);
}

// An interruption ends the running suite, but not this script, which has a cluster to take down.
const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interruption.abort());

const ownsCluster = suites.some((suite) => onRealPods.includes(suite)) && !(await describe());
const reports = await mkdtemp(join(tmpdir(), 'plenum-test-'));
const results = new Map<string, Tally>();
for (const suite of suites) {
  console.log(`\n== ${suite}`);
  results.set(suite, await runSuite(suite).catch(countAsFailure));
  if (interruption.signal.aborted) break;
}
if (ownsCluster) await down().catch((error) => results.set('local down', countAsFailure(error)));
await rm(reports, { recursive: true });

console.log(`\n${summary(results)}`);
const failed = [...results.values()].some(({ failures }) => failures.length > 0);
process.exitCode = failed || interruption.signal.aborted ? 1 : 0;

async function runSuite(suite: string): Promise<Tally> {
  const report = join(reports, `${suite}.xml`);
  const [program, args] = await commandFor(suite, report);
  interruption.signal.throwIfAborted();
  const child = spawn(program, args, { cwd: packagePath(''), stdio: ['ignore', 'inherit', 'inherit'] });
  interruption.signal.addEventListener('abort', () => child.kill());
  const [code] = await once(child, 'exit');
  const { passed, failures } = tally(await readFile(report, 'utf8').catch(() => ''));
  if (code !== 0 && failures.length === 0) failures.push('It failed outside any test: see its output above.');
  return { passed, failures };
}

async function commandFor(suite: string, report: string): Promise<[string, string[]]> {
  if (suite.startsWith('pytest')) {
    process.env.PATH = await ensurePrograms(['slapd']);
    const tools = await ensurePythonTools(suite === 'pytest' ? defaultAirflow : newestAirflow);
    return [join(tools, 'pytest'), ['python', `--junit-xml=${report}`]];
  }
  const reporters = ['--reporter=default', '--reporter=junit', `--outputFile.junit=${report}`];
  return [packagePath('node_modules/.bin/vitest'), ['run', '--project', suite, ...reporters]];
}

function countAsFailure(error: unknown): Tally {
  console.error(messageOf(error));
  return { passed: 0, failures: [messageOf(error)] };
}
