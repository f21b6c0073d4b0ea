import { run } from '../../src/local/run.ts';
import { packagePath } from '../../src/package-root.ts';

/** Brings the local cluster up to date with the source. PLENUM_E2E_REUSE takes a running one as it is. */
export async function setup() {
  if (!process.env.PLENUM_E2E_REUSE) await run([packagePath('bin/plenum'), 'local', 'up']);
}
