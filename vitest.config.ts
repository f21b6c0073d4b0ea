import { defineConfig } from 'vitest/config';

const minutes = 60_000;

const project = (name: string, include: string, timeoutMinutes: number, options = {}) => ({
  extends: true as const,
  test: {
    name,
    include: [include],
    testTimeout: timeoutMinutes * minutes,
    hookTimeout: 10 * minutes,
    ...options,
  },
});
const lagging = { setupFiles: process.env.PLENUM_LAG_MS ? ['test/support/lag.ts'] : [] };
const onRealPods = { globalSetup: 'test/e2e/setup.ts' };
const oneAtATime = { ...onRealPods, fileParallelism: false };

export default defineConfig({
  test: {
    env: { AWS_EC2_METADATA_DISABLED: 'true' },
    maxWorkers: 2,
    projects: [
      project('unit', '{src,console,scripts,test/compatibility}/**/*.test.ts', 1),
      project('servers', 'test/servers/**/*.test.ts', 2),
      project('api', 'test/api/**/*.test.ts', 2, lagging),
      // On the API server alone too, but slow: faults at every write, and random edits.
      project('sweeps', 'test/sweeps/**/*.test.ts', 20),
      project('e2e', 'test/e2e/**/*.test.ts', 15, onRealPods),
      // These take turns on one AirflowCluster.
      project('shared', 'test/shared/**/*.test.ts', 15, oneAtATime),
      project('full', 'test/full/**/*.test.ts', 15, oneAtATime),
      // These restart the operator, taint the node or stop it, so nothing may run beside them.
      project('exclusive', 'test/exclusive/**/*.test.ts', 15, oneAtATime),
    ],
  },
});
