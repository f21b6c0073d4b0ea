// The node's own program. It runs inside the node's namespaces, in the state folder, until it is killed.
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { connect, type Server } from 'node:net';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream';
import { pino } from 'pino';
import { KubeClient } from '../../kube/client.ts';
import { systemClock } from '../../kube/clock.ts';
import { kubeconfigConnection } from '../../kube/connection.ts';
import { messageOf } from '../../kube/errors.ts';
import { nodes, pods, serviceAccounts } from '../../kube/resources.ts';
import { ImageStore } from '../images/store.ts';
import { run } from '../run.ts';
import { until } from '../until.ts';
import { apiServerPort, ingressPort, nodeName, registryPort } from './addresses.ts';
import { clusterObjects } from './cluster-objects.ts';
import { configFiles } from './config-files.ts';
import { adminKubeconfig, ensureCredentials, writeHostKubeconfig } from './credentials.ts';
import { type Daemon, supervise } from './daemons.ts';
import { type NodeRecord, readyFile, recordFile } from './lifecycle.ts';
import { imageRegistry } from './registry.ts';
import { provisionVolumes } from './volumes.ts';

const log = pino();

async function boot(node: NodeRecord): Promise<void> {
  await configure(node);
  imageRegistry(new ImageStore(node.images)).listen(registryPort, '127.0.0.1');

  start('etcd', 'containerd', 'kube-apiserver');
  const client = new KubeClient(await kubeconfigConnection({ path: adminKubeconfig }));
  await until('the API server', async () => (await client.stream({ path: '/readyz' })).resume());
  await run(['kubectl', `--kubeconfig=${adminKubeconfig}`, 'apply', '--server-side', '--filename=-'], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: clusterObjects }),
  });
  await markPodsUnready(client);

  start('kubelet', 'kube-controller-manager', 'kube-scheduler', 'kube-proxy', 'coredns', 'traefik');
  await provisionVolumes({ client, log, clock: systemClock, signal: new AbortController().signal });
  await until('the kubelet', async () => (await fetch('http://127.0.0.1:10248/healthz')).ok);
  await until('the service proxy', async () => (await fetch('http://127.0.0.1:10256/healthz')).ok);
  await until('DNS', async () => (await fetch('http://127.0.0.1:8181/ready')).ok);
  await until('the node', async () => {
    const { status } = (await client.get(nodes, { name: nodeName })) ?? {};
    return status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True') ?? false;
  });
  await until('the controllers', async () =>
    Boolean(await client.get(serviceAccounts, { namespace: 'default', name: 'default' })),
  );
  await writeFile(readyFile, '');
}

async function configure({ settings, cniPlugins }: NodeRecord): Promise<void> {
  const maxOpenFiles = Number(await run(['sh', '-c', 'ulimit -Hn']));
  const files = configFiles({ state: process.cwd(), online: settings.online, cniPlugins, maxOpenFiles });
  for (const [file, content] of Object.entries(files)) {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, content);
  }
  await ensureCredentials();
  await writeHostKubeconfig(settings.apiPort);
}

/** A daemon that exits while the node starts has failed for good. Later, it is started again. */
function start(...names: Daemon[]): void {
  for (const name of names)
    supervise(name, (error) => (existsSync(readyFile) ? log.warn(error) : fail(error)));
}

/** Relays a socket that listens on the host to a port of the node. */
function forward(socket: Server, port: number): void {
  socket.on('connection', (outside) => {
    outside.setNoDelay().allowHalfOpen = true;
    const inside = connect({ host: '127.0.0.1', port, allowHalfOpen: true, noDelay: true });
    pipeline(outside, inside, outside, () => {});
  });
}

/** Marks all pods unready. They died with the previous node, but their status still says Ready. */
async function markPodsUnready(client: KubeClient): Promise<void> {
  for (const { metadata, status } of await client.list(pods, { fieldSelector: 'status.phase=Running' })) {
    const conditions = status?.conditions?.map((each) =>
      each.type === 'Ready' ? { ...each, status: 'False' } : each,
    );
    await client.patch(pods, metadata, { status: { conditions } }, 'status');
  }
}

function fail(error: unknown): never {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exit(1);
}

process.on('message', (name, socket) =>
  forward(socket as Server, name === 'apiPort' ? apiServerPort : ingressPort),
);
await boot(JSON.parse(await readFile(recordFile, 'utf8')) as NodeRecord).catch(fail);
