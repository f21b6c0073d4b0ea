// Remembers which files have passed on a source, so that `test:full` can be run in parts.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashValue } from '../../src/local/content-hash.ts';
import { run } from '../../src/local/run.ts';
import type { FileResult } from './results.ts';
import { fileKey, type TestFile } from './selection.ts';

interface Entry {
  result: FileResult;
  /** Of the test file, as it was when the run began. */
  digest: string | undefined;
}

export interface Source {
  /** Of all that any test may depend on: every file but the test files, and the names of those. */
  shared: string;
  /** Of each test file, by its path. Nothing imports one, so its text matters to itself alone. */
  tests: Map<string, string>;
}

/** Each result is appended as it arrives, so a kill loses none. */
export class Checkpoint {
  readonly #file: string;
  readonly #source: Source;

  /** Runs that differ in `variant` test different things, and don't count for each other. */
  constructor(folder: string, source: Source, variant: unknown) {
    this.#file = join(folder, hashValue([source.shared, variant]));
    this.#source = source;
    mkdirSync(folder, { recursive: true });
  }

  /** Those of the files whose last result is a pass, and that have not changed since. */
  passed(files: TestFile[]): FileResult[] {
    const lines = existsSync(this.#file) ? readFileSync(this.#file, 'utf8').split('\n').slice(0, -1) : [];
    const entries = lines.map((line) => JSON.parse(line) as Entry);
    const latest = new Map(entries.map((entry) => [fileKey(entry.result), entry]));
    return files
      .flatMap((file) => latest.get(fileKey(file)) ?? [])
      .filter(({ result, digest }) => result.failures.length === 0 && digest === this.#digestOf(result))
      .map(({ result }) => result);
  }

  record(result: FileResult): void {
    const entry: Entry = { result, digest: this.#digestOf(result) };
    appendFileSync(this.#file, `${JSON.stringify(entry)}\n`);
  }

  #digestOf({ path }: TestFile): string | undefined {
    return this.#source.tests.get(path);
  }
}

/** Covers the files that Git doesn't ignore, both as they are and as committed, since some tests install the commit. */
export async function describeSource(checkout: string): Promise<Source> {
  const git = async (...args: string[]) =>
    (await run(['git', ...args], { cwd: checkout })).split('\0').filter(Boolean);
  const isTest = (path: string) => path.endsWith('.test.ts');
  const listed = await git('ls-files', '-z', '--cached', '--others', '--exclude-standard');
  const paths = listed.filter((path) => existsSync(join(checkout, path))).toSorted();
  const digestOf = (path: string) => hashValue(readFileSync(join(checkout, path), 'base64'));
  const committed = (await git('ls-tree', '-rz', 'HEAD')).filter((entry) => !isTest(entry));
  return {
    shared: hashValue([committed, paths.map((path) => (isTest(path) ? path : [path, digestOf(path)]))]),
    tests: new Map(paths.filter(isTest).map((path) => [path, digestOf(path)])),
  };
}
