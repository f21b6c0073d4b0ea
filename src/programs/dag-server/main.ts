import { mkdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { KubeClient } from '../../kube/client.ts';
import { systemClock } from '../../kube/clock.ts';
import { inClusterConnection } from '../../kube/connection.ts';
import { kubeReferences } from './kube-references.ts';
import { dagServerPort } from './protocol.ts';
import { startDagServer } from './server.ts';
import { readSettings } from './settings.ts';

const log = pino({ base: undefined });
const shutdown = new AbortController();
for (const name of ['SIGTERM', 'SIGINT']) process.once(name, () => shutdown.abort());

try {
  const { env } = process;
  // The AWS SDK looks for a home directory, and a uid with no passwd entry has none.
  env.HOME ||= tmpdir();
  const { signal } = shutdown;
  const settings = readSettings(env);
  const references = kubeReferences(new KubeClient(inClusterConnection(env), signal), settings.namespace);

  // The folder survives a container's crash, and may then hold half-written files.
  const folder = join(tmpdir(), 'plenum-dag-server');
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { mode: 0o700 });

  const context = { references, folder, env, clock: systemClock, log, signal };
  const { port, stopped } = await startDagServer(settings, context, { port: dagServerPort });
  log.info({ port, sources: settings.sources.map(({ name }) => name) }, 'The DAG server is listening');
  await stopped;
} catch (error) {
  log.fatal({ err: error }, 'The DAG server cannot run');
  process.exitCode = 1;
}
