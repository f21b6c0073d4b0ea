// The node as the host sees it: a process to start, enter and stop. `main.ts` is what runs inside.
import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { packagePath } from '../../package-root.ts';
import { hashValue } from '../content-hash.ts';
import type { Home } from '../home.ts';
import { claimPort } from '../preflight.ts';
import { unpackedFiles } from '../programs.ts';
import { lastLines, run } from '../run.ts';
import { portVariables, type Settings } from '../settings.ts';
import { until } from '../until.ts';
import {
  type CgroupPlan,
  createCgroups,
  daemonCgroups,
  planCgroups,
  processesIn,
  removeCgroups,
  thisCgroupHost,
} from './cgroups.ts';
import { inCgroups, inNodeNamespaces } from './namespaces.ts';

export const nodePrograms = ['kubelet', 'etcd', 'containerd', 'runc', 'iptables', 'coredns', 'traefik'];

export interface NodeRecord {
  settings: Settings;
  cgroups: CgroupPlan;
  path: string;
  cniPlugins: string;
  images: string;
  pid?: number | undefined;
}

export const recordFile = 'node.json';
export const readyFile = 'ready';

export async function runningNode(home: Home): Promise<NodeRecord | undefined> {
  const node = await readRecord(home);
  if (!node?.pid || !existsSync(join(home.state, readyFile))) return undefined;
  // A pid may be reused, but not inside the node's cgroup.
  const [daemons = ''] = daemonCgroups(node.cgroups);
  return (await processesIn(daemons)).includes(node.pid) ? node : undefined;
}

/** Starts the node afresh, after clearing away whatever is left of an earlier one. */
export async function startNode(home: Home, settings: Settings, path: string): Promise<NodeRecord> {
  await stopNode(home);
  await mkdir(join(home.state, 'logs'), { recursive: true });
  const node: NodeRecord = {
    settings,
    path,
    cgroups: planCgroups(`plenum-${hashValue(home.state).slice(0, 8)}`, thisCgroupHost()),
    cniPlugins: join(unpackedFiles('runc'), 'lib/cni'),
    images: join(home.cache, 'images'),
  };
  // Recorded first, so that the next start can clean up after an interruption at any point.
  await writeRecord(home, node);
  try {
    await createCgroups(node.cgroups);
    await boot(home, node);
    await writeRecord(home, node);
    return node;
  } catch (error) {
    await stopNode(home);
    throw error;
  }
}

export async function stopNode(home: Home): Promise<void> {
  const node = await readRecord(home);
  await rm(join(home.state, readyFile), { force: true });
  if (node) await removeCgroups(node.cgroups);
  await rm(join(home.state, recordFile), { force: true });
}

export function runInNode({ pid, path }: NodeRecord, command: string[]): Promise<string> {
  const enter = ['nsenter', `--target=${pid}`, '--mount', '--net', `--pid=/proc/${pid}/ns/pid_for_children`];
  return run([...enter, ...command], { path, name: command[0] });
}

async function boot(home: Home, node: NodeRecord): Promise<void> {
  const died = new AbortController();
  const launch = (name: string, [program = '', ...args]: string[], channel: 'ipc' | 'ignore' = 'ignore') => {
    const logFile = join(home.state, 'logs', `${name}.log`);
    const log = openSync(logFile, 'w');
    const env = { PATH: node.path, HOME: home.state };
    const child = spawn(program, args, {
      cwd: home.state,
      env,
      stdio: ['ignore', log, log, channel],
      detached: true,
    });
    closeSync(log);
    child.on('error', (error) => died.abort(error));
    child.on('exit', () => {
      const output = readFile(logFile, 'utf8').catch(() => '');
      void output.then((text) =>
        died.abort(new Error(`Kubernetes did not start (${logFile}):\n${lastLines(text)}`)),
      );
    });
    child.unref();
    child.channel?.unref();
    return child;
  };

  const main = launch(
    'node',
    inNodeNamespaces([process.execPath, packagePath('dist/local-node.js')], node.cgroups, home.state),
    'ipc',
  );
  node.pid = main.pid;
  // A listening socket stays in the network namespace that created it. These two are passed to the node as its only ports.
  const sockets: Server[] = [];
  try {
    for (const port of ['apiPort', 'ingressPort'] as const) {
      const socket = await claimPort(node.settings[port], portVariables[port]);
      sockets.push(socket);
      main.send(port, socket, () => socket.close());
    }
    const ready = () => existsSync(join(home.state, readyFile));
    await until(`Kubernetes to start (see ${home.state}/logs)`, ready, { seconds: 600, signal: died.signal });
  } catch (error) {
    // It may not have joined its cgroups yet.
    main.kill('SIGKILL');
    throw error;
  } finally {
    for (const socket of sockets) socket.close();
    if (main.connected) main.disconnect();
  }

  if (node.settings.online) {
    const slirp = [
      'slirp4netns',
      '--configure',
      '--mtu=65520',
      '--disable-host-loopback',
      `${node.pid}`,
      'tap0',
    ];
    launch('slirp4netns', [...inCgroups(daemonCgroups(node.cgroups)), ...slirp]);
    await until('the way out', () => runInNode(node, ['ip', 'link', 'show', 'tap0']), {
      signal: died.signal,
    });
    await runInNode(node, 'iptables --wait -t nat -A POSTROUTING -o tap0 -j MASQUERADE'.split(' '));
  }
}

async function readRecord({ state }: Home): Promise<NodeRecord | undefined> {
  const file = join(state, recordFile);
  return existsSync(file) ? (JSON.parse(await readFile(file, 'utf8')) as NodeRecord) : undefined;
}

async function writeRecord({ state }: Home, node: NodeRecord): Promise<void> {
  const file = join(state, recordFile);
  await writeFile(`${file}.new`, JSON.stringify(node), { flush: true });
  await rename(`${file}.new`, file);
}
