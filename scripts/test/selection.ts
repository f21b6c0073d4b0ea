// Finds the test files, and picks those that the command line names.
import { readdirSync } from 'node:fs';
import { basename, join, normalize } from 'node:path';
import { packagePath } from '../../src/package-root.ts';
import type { AnySuite } from './suites.ts';

/** A Python file belongs to two suites, so its path alone doesn't identify it. */
export interface TestFile {
  suite: string;
  /** From the root of the checkout. */
  path: string;
}

export class UnknownNameError extends Error {}

const fileNames = { pytest: /^test_(.+)\.py$/, vitest: /^(.+)\.test\.ts$/ };

export function findFiles({ name, framework, folders }: AnySuite): TestFile[] {
  return folders
    .flatMap((folder) =>
      readdirSync(packagePath(folder), { recursive: true, encoding: 'utf8' }).map((it) => join(folder, it)),
    )
    .filter((path) => fileNames[framework].test(basename(path)))
    .toSorted()
    .map((path) => ({ suite: name, path }));
}

/** `backups` for test/servers/backups.test.ts, and `bundle` for python/tests/bundle/test_bundle.py. */
export function shortName(path: string): string {
  return basename(path).replace(fileNames.pytest, '$1').replace(fileNames.vitest, '$1');
}

export function fileKey({ suite, path }: TestFile): string {
  return `${suite} ${path}`;
}

/** A name is a suite, the path of a file or a folder, a short name, or SUITE/SHORT-NAME. A suite's name wins. */
export function selectFiles(files: TestFile[], names: string[]): TestFile[] {
  const selected = new Set(names.flatMap((name) => filesNamed(files, name)));
  return files.filter((file) => selected.has(file));
}

function filesNamed(files: TestFile[], name: string): TestFile[] {
  const ofSuite = files.filter(({ suite }) => suite === name);
  if (ofSuite.length > 0) return ofSuite;

  const wanted = normalize(name).replace(/\/$/, '');
  const found = files.filter(
    ({ suite, path }) =>
      [path, shortName(path), `${suite}/${shortName(path)}`].includes(wanted) ||
      path.startsWith(`${wanted}/`),
  );
  if (found.length > 0) return found;
  throw new UnknownNameError(
    `No suite or test file is called "${name}". Give a suite, a path, a file's name, or SUITE/NAME:\n${choices(files)}`,
  );
}

function choices(files: TestFile[]): string {
  const namesIn = (suite: string) =>
    new Set(files.filter((file) => file.suite === suite).map(({ path }) => shortName(path)));
  return [...new Set(files.map(({ suite }) => suite))]
    .map((suite) => `  ${suite}: ${[...namesIn(suite)].join(', ')}`)
    .join('\n');
}
