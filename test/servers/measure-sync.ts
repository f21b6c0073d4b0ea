// Measures the DAG server on a large Git source, beside plain git and tar: npx tsx test/servers/measure-sync.ts
import { build } from 'esbuild';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { startGitHost } from '../support/loopback-git.ts';
import { startPostgres } from '../support/postgres.ts';
import { exec, freePorts, scratchFolder, startDaemon } from './daemon.ts';

const [postgres, host, folder] = await Promise.all([
  startPostgres(),
  startGitHost(),
  scratchFolder('measure'),
]);
const [site, repo, [port]] = await Promise.all([host.serveHttp(), host.createRepository(), freePorts(1)]);
const url = `${site.url}/${repo.name}`;
const settings = {
  databaseUri: (await postgres.createDatabase()).uri,
  readToken: 'read',
  gateToken: 'gate',
  controlToken: 'control',
  storeMaxBytes: 2 ** 31,
  sources: [{ name: 'dags', intervalSeconds: 3600, maxBytes: 2 ** 30, git: { repo: url } }],
};

// A process of its own, bundled as in the image, so that its memory is the server's alone.
await build({
  stdin: {
    resolveDir: import.meta.dirname,
    contents: `
      import { pino } from 'pino';
      import { startDagServer } from '../../src/programs/dag-server/server.ts';
      import { systemClock as clock } from '../../src/kube/clock.ts';
      const { signal } = new AbortController();
      const context = { folder: ${JSON.stringify(folder)}, env: process.env, clock, log: pino(), signal };
      startDagServer(${JSON.stringify(settings)}, context, { port: ${port}, host: '127.0.0.1' });`,
  },
  bundle: true,
  platform: 'node',
  outfile: join(folder, 'server.cjs'),
});

const call = (path: string, method = 'GET') =>
  fetch(`http://127.0.0.1:${port}${path}`, { method, headers: { authorization: 'Bearer control' } });

async function sync() {
  const [{ version, problem }] = (await (await call('/sync', 'POST')).json()).sources;
  if (problem) throw new Error(problem.message);
  return version;
}

async function download(version: string) {
  await (await call(`/bundles/dags/versions/${version}`)).body.pipeTo(new WritableStream());
}

async function time<T>(what: string, work: () => Promise<T>) {
  const start = performance.now();
  const result = await work();
  console.log(`${what}: ${((performance.now() - start) / 1000).toFixed(2)} s`);
  return result;
}

await repo.commit({ 'dag.py': '0' });
const server = await startDaemon([process.execPath, join(folder, 'server.cjs')], {
  ready: async () => (await call('/readyz')).ok,
});
/** A process's peak resident memory in MiB, alone or with that of all that it runs just now. */
function peakOf(pid: number | string, { withChildren = false } = {}): number {
  try {
    const own = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    return withChildren ? children.reduce((sum, child) => sum + peakOf(child, { withChildren }), own) : own;
  } catch (error) {
    if (pid === server.pid) throw error;
    return 0;
  }
}

// The container's limit counts git too, whose processes come and go.
let peakWithGit = 0;
const sampling = setInterval(
  () => (peakWithGit = Math.max(peakWithGit, peakOf(server.pid, { withChildren: true }))),
  10,
);
const memory = (when: string) =>
  console.log(
    `peak resident memory ${when}: ${peakOf(server.pid).toFixed(0)} MiB, and ${peakWithGit.toFixed(0)} MiB with git`,
  );

try {
  await sync();
  await repo.commit({ 'dag.py': '1' });
  await time('one file: sync of an edit, and download', async () => download(await sync()));
  memory('with one file');

  const files = Array.from({ length: 9998 }, (_, n) => [
    `${n % 100}/${n}.py`,
    randomBytes(7500).toString('hex'),
  ]);
  await repo.commit({ ...Object.fromEntries(files), 'model.bin': randomBytes(50_000_000) });
  await repo.git('repack', '-adq', '--window=0');
  await time('200 MB, 10,000 files: baseline, git clone --depth 1 and tar | gzip -1', () =>
    exec(
      [
        'sh',
        '-c',
        'git clone -q --depth 1 "$0" clone && tar -c --exclude .git clone | gzip -1 >clone.tgz',
        url,
      ],
      {
        cwd: folder,
      },
    ),
  );
  const version = await time('first sync', sync);
  await time('first download', () => download(version));
  await time('20 downloads at once', () => Promise.all(Array.from({ length: 20 }, () => download(version))));
  await time('sync with no change', sync);
  await repo.commit({ 'dag.py': '2' });
  const edited = await time('sync of one edit', sync);
  await time('its first download', () => download(edited));
  memory('after all this');
} finally {
  clearInterval(sampling);
  await server.stop();
  await Promise.all([postgres.stop(), host.stop(), rm(folder, { recursive: true })]);
}
