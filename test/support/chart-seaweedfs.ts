import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { findHome } from '../../src/local/home.ts';
import { ensurePrograms } from '../../src/local/programs.ts';
import { run } from '../../src/local/run.ts';

export const release = '4.53';
const commit = 'v0.0.0-20261109003541-7506e5f91cd6';

/** Builds the release that the chart runs, which conda-forge lacks, and returns a PATH that has it. */
export async function chartSeaweedFs() {
  const folder = join(findHome().cache, 'programs', `seaweedfs-${release}`);
  if (!existsSync(join(folder, 'weed'))) {
    await mkdir(folder, { recursive: true });
    // `go install` refuses a module that has a `replace`, so it is built as the tool of an empty one.
    await writeFile(
      join(folder, 'go.mod'),
      'module example.invalid/weed\nreplace github.com/tyler-smith/go-bip39 => github.com/cosmos/go-bip39 v1.0.0\n',
    );
    const env = { PATH: await ensurePrograms(['go']), CGO_ENABLED: '0' };
    const go = (...args: string[]) => run(['go', '-C', folder, ...args], { env });
    await go('get', '-tool', `github.com/seaweedfs/seaweedfs/weed@${commit}`);
    await go('build', '-ldflags=-s -w', '-o', 'staged', 'github.com/seaweedfs/seaweedfs/weed');
    await rename(join(folder, 'staged'), join(folder, 'weed'));
  }
  return [folder, process.env.PATH].join(delimiter);
}
