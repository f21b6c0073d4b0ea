import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findHome } from '../../src/local/home.ts';
import { nodeBase } from '../../src/local/images/catalog.ts';
import { addImage } from '../../src/local/index.ts';
import { withLock } from '../../src/local/lock.ts';
import { run } from '../../src/local/run.ts';
import { packagePath } from '../../src/package-root.ts';

/** The release that the checkout must be able to upgrade from. */
const commit = '874e966c13555c017fbc39c0533464f743eeeb17';

export type PreviousRelease = Awaited<ReturnType<typeof buildPreviousRelease>>;

const git = (...args: string[]) => run(['git', ...args], { cwd: packagePath('') });

/** Builds the release from Git's history, once for each commit, and gives its image to the local cluster. */
export async function buildPreviousRelease() {
  const folder = join(findHome().cache, 'releases', commit);
  await withLock(`${folder}.lock`, async () => {
    if (!existsSync(folder)) await build(folder);
  });

  const image = { repository: 'plenum.local/plenum-release', tag: commit };
  const reference = `${image.repository}:${image.tag}`;
  await addImage({ id: 'plenum-release', folder, base: nodeBase, reference });

  const { version } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  return {
    chart: join(folder, 'chart'),
    image: { ...image, reference },
    cli: join(folder, 'dist/cli.js'),
    /** One object of every kind that the release has. */
    compatibilitySet: join(folder, `test/compatibility/${version}.yaml`),
  };
}

/** The folder appears last and at once, so an interrupted build is never reused. */
async function build(folder: string): Promise<void> {
  await git('cat-file', '-e', `${commit}^{commit}`).catch((cause) => {
    const remedy = 'Run `git fetch --unshallow`, or have CI clone the whole history.';
    throw new Error(`This clone lacks the previous release, commit ${commit}. ${remedy}`, { cause });
  });

  const staged = `${folder}.partial`;
  const inStaged = (...command: string[]) => run(command, { cwd: staged });
  await rm(staged, { recursive: true, force: true });
  await mkdir(staged);
  await git('archive', `--output=${join(staged, 'source.tar')}`, commit);
  await inStaged('tar', '--extract', '--file=source.tar');
  await inStaged('npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
  await inStaged('npm', 'run', 'build');

  // The image takes the dist/ just built, as `plenum local up` has it do: an image build has no npm settings.
  const dockerfile = join(staged, 'Dockerfile');
  const recipe = await readFile(dockerfile, 'utf8');
  await writeFile(dockerfile, recipe.replace('COPY --from=build /src/dist', 'COPY dist'));
  for (const name of ['source.tar', 'node_modules', '.dockerignore'])
    await rm(join(staged, name), { recursive: true });
  await rename(staged, folder);
}
