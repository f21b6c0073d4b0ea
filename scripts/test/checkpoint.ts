// Lets `test:full` go on where it stopped.
import { createHash } from 'node:crypto';
import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { run } from '../../src/local/run.ts';
import type { FileResult } from './results.ts';
import { fileKey } from './selection.ts';

/** A file whose first line is the source's digest. Each result is appended as it arrives, so a kill loses none. */
export class Checkpoint {
  readonly #file: string;
  /** The files whose last result, on this same source, was a pass. */
  readonly passed: FileResult[];

  constructor(file: string, source: string, { fresh = false } = {}) {
    this.#file = file;
    // A kill may have cut the last line short. A whole file ends with an empty one.
    const [recorded, ...lines] = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    const results = recorded === source && !fresh ? lines.map((line) => JSON.parse(line) as FileResult) : [];
    const latest = new Map(results.map((result) => [fileKey(result), result]));
    this.passed = [...latest.values()].filter(({ failures }) => failures.length === 0);

    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${source}\n${this.passed.map(lineOf).join('')}`);
  }

  record(result: FileResult): void {
    appendFileSync(this.#file, lineOf(result));
  }

  remove(): void {
    rmSync(this.#file, { force: true });
  }
}

/** Changes with the commit, and with any uncommitted change to a file that Git doesn't ignore. */
export async function sourceDigest(checkout: string): Promise<string> {
  const git = (...args: string[]) => run(['git', ...args], { cwd: checkout });
  const hash = createHash('sha256')
    .update(await git('rev-parse', 'HEAD'))
    .update(await git('diff', 'HEAD', '--binary', '--no-ext-diff'));
  const untracked = await git('ls-files', '-z', '--others', '--exclude-standard');
  for (const path of untracked.split('\0').filter(Boolean)) {
    hash.update(`\0${path}\0`);
    if (lstatSync(join(checkout, path)).isFile()) hash.update(readFileSync(join(checkout, path)));
  }
  return hash.digest('hex');
}

function lineOf(result: FileResult): string {
  return `${JSON.stringify(result)}\n`;
}
