import { build } from 'esbuild';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '../../src/package-root.ts';
import type { ControlPlane } from '../../test/support/control-plane.ts';
import type { Launch, Usage } from './operator-main.ts';

export interface Operator {
  /** Rejects when it ends, so that a measurement doesn't wait for an operator that ran out of memory. */
  died: Promise<never>;
  usage(): Promise<Usage>;
  stop(): Promise<void>;
}

/** Bundled as in the image, and with the heap that Node has under the chart's flag and memory limit. */
export async function startOperator({ operatorConnection, settings }: ControlPlane): Promise<Operator> {
  const root = await mkdtemp(join(tmpdir(), 'plenum-bench-'));
  await symlink(packagePath('python'), join(root, 'python'));
  await build({
    entryPoints: { operator: packagePath('bench/scale/operator-main.ts') },
    outdir: join(root, 'dist'),
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    banner: {
      js: "import { createRequire as __r } from 'node:module'; const require = __r(import.meta.url);",
    },
  });
  const child = fork(join(root, 'dist/operator.mjs'), {
    execArgv: ['--expose-gc', '--max-old-space-size=256', '--max-semi-space-size=8'],
  });
  const exited = once(child, 'exit');
  const died = exited.then(() => Promise.reject(new Error('The operator died.')));
  async function ask<Answer>(message: object): Promise<Answer> {
    child.send(message);
    return ((await Promise.race([once(child, 'message'), died])) as [Answer])[0];
  }

  const { server, token } = operatorConnection;
  const { ca } = await operatorConnection.credentials();
  await ask({ server, token, ca: String(ca), settings } satisfies Launch);
  return {
    died,
    usage: () => ask({}),
    async stop() {
      child.kill();
      await exited;
      await rm(root, { recursive: true });
    },
  };
}
