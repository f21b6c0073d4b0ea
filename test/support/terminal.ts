import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { packagePath } from '../../src/package-root.ts';
import { soon } from './airflow.ts';
import { localCluster } from './local-cluster.ts';
import { sharedAirflow } from './shared-airflow.ts';

const source = readFileSync(packagePath('test/support/terminal_dags.py'), 'utf8');

export type Terminal = Awaited<ReturnType<typeof terminal>>;

/** The shared cluster with its default spec, and the CLI aimed at it. */
export async function terminal() {
  const kubernetes = await localCluster();
  const cluster = await sharedAirflow(kubernetes, { dags: { 'terminal.py': source } });
  const parses = (edition: string) =>
    soon(async () =>
      expect(await cluster.api('GET', '/dags/mendable')).toMatchObject({
        description: edition,
        is_stale: false,
      }),
    );
  await parses('broken');
  return {
    kubernetes,
    cluster,
    /** With its exit code, whatever that is. */
    plenum: (verb: string, ...args: string[]) =>
      kubernetes.plenum([verb, 'shared', '-n', cluster.namespace, ...args]),
    async mend() {
      await cluster.repository.commit({
        'terminal.py': source.replace('EDITION = "broken"', 'EDITION = "mended"'),
      });
      await parses('mended');
    },
  };
}
