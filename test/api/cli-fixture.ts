import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from 'vitest';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { packagePath } from '../../src/package-root.ts';
import { startControlPlane, type ControlPlane } from '../support/control-plane.ts';
import { eventually } from '../support/eventually.ts';
import { output } from '../support/kubernetes.ts';

// Importing this gives each test a namespace for the CLI. No operator runs: where a command waits for one, the
// test writes the status that it would.
export let plane: ControlPlane;
export let scratch: string;
export let namespace: string;
beforeAll(async () => {
  plane = await startControlPlane();
  scratch = await mkdtemp(join(tmpdir(), 'plenum-cli-'));
});
beforeEach(async () => void (namespace = await plane.createNamespace('cli')));
afterAll(() => Promise.all([plane?.stop(), rm(scratch, { recursive: true })]));

export const repo = 'https://git.example.com/dags.git';
export const plenum = (...args: string[]) => plane.plenum([...args, '-n', namespace]);
export const json = async (...args: string[]) => JSON.parse(await output(plenum(...args, '-o', 'json')));
export const stored = () => plane.client.get(airflowClusters, { namespace, name: 'demo' });
export const createCluster = (spec: object = {}) =>
  plane.client.create(airflowClusters, {
    metadata: { namespace, name: 'demo' },
    spec: { dags: { git: { repo } }, ...spec } as any,
  });
export const condition = (type: string, holds: boolean, reason = 'Fine', message = '') => ({
  type,
  status: holds ? 'True' : 'False',
  reason,
  message,
  lastTransitionTime: '2026-01-01T00:00:00Z',
});

/** Waits until the cluster exists and `when` holds, then gives it a status. */
export async function report(
  status: object | ((cluster: any) => object),
  when: (cluster: any) => unknown = () => true,
) {
  const cluster = await eventually(async () => {
    const found = await stored();
    expect(found && when(found)).toBeTruthy();
    return found!;
  });
  const given = typeof status === 'function' ? status(cluster) : status;
  await plane.client.setStatus(airflowClusters, cluster, {
    observedGeneration: cluster.metadata.generation,
    ...given,
  });
}

export async function folderOf(files: Record<string, string | Buffer>): Promise<string> {
  const folder = await mkdtemp(join(scratch, 'files-'));
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  return folder;
}

export function start(args: string[], env: object = {}) {
  const child = spawn(packagePath('bin/plenum'), args, { env: { ...plane.env, ...env } });
  const printed = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => (printed.stdout += chunk));
  child.stderr.on('data', (chunk) => (printed.stderr += chunk));
  onTestFinished(() => void child.kill());
  return { child, printed, exit: once(child, 'close').then(([code]) => ({ code, ...printed })) };
}

export async function expectFailure(running: Promise<{ code: number; stderr: string }>, ...words: string[]) {
  const { code, stderr } = await running;
  for (const word of words) expect(stderr).toContain(word);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(code).toBe(1);
}
