// What the fixtures that run a real server on loopback share.
import { execFile, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp } from 'node:fs/promises';
import { createServer, type ListenOptions } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { until } from '../../src/local/until.ts';
import { errorCode } from '../../src/net/error-code.ts';

export const scratchFolder = (name: string) => mkdtemp(join(tmpdir(), `plenum-${name}-`));

export async function exec([command = '', ...args]: string[], options = {}) {
  return (await promisify(execFile)(command, args, { maxBuffer: 2 ** 26, ...options })).stdout
    .toString()
    .trim();
}

/**
 * No other test gets these until this process ends, however late their server binds them.
 * They are below the range of outgoing connections, which could otherwise take a port while its server restarts.
 */
export async function freePorts(count: number) {
  const ports: number[] = [];
  while (ports.length < count) {
    // Above 10080, the last of the ports that `fetch` and browsers refuse.
    const port = 10_100 + Math.floor(Math.random() * 20_000);
    // An abstract socket is a lock that all processes see, and that the kernel releases.
    if (!(await tryListen({ path: `\0plenum-test-port-${port}` }))) continue;
    const probe = await tryListen({ port, host: '127.0.0.1' });
    if (!probe) continue;
    await once(probe.close(), 'close');
    ports.push(port);
  }
  return ports;
}

async function tryListen(address: ListenOptions) {
  const server = createServer().listen(address).unref();
  try {
    await once(server, 'listening');
    return server;
  } catch (error) {
    if (errorCode(error) !== 'EADDRINUSE') throw error;
    return undefined;
  }
}

/** The command sees itself as another user, and keeps our access to files. */
export const asUid = (uid: number, command: string[]) => [
  'unshare',
  `--map-user=${uid}`,
  '--map-group=0',
  ...command,
];

export const notAsRoot = (command: string[]) => (process.getuid?.() === 0 ? asUid(65534, command) : command);

interface DaemonOptions extends Pick<SpawnOptions, 'cwd' | 'env'> {
  /** Is given the server's output so far. */
  ready: (output: string) => unknown;
  stopWith?: NodeJS.Signals;
}

/** Starts a server and waits until it is ready. If it ends first, the error holds its output. */
export async function startDaemon(
  command: string[],
  { ready, stopWith = 'SIGTERM', ...options }: DaemonOptions,
) {
  const child = spawn(command[0] ?? '', command.slice(1), { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const ended = new AbortController();
  const exit = once(child, 'exit').finally(() =>
    ended.abort(new Error(`${command.join(' ')} ended:\n${output}`)),
  );
  const kill = () => child.kill(stopWith);
  process.once('exit', kill);
  const stop = async () => {
    process.off('exit', kill);
    kill();
    await exit;
  };
  await until(command.join(' '), () => ready(output), { seconds: 90, signal: ended.signal }).catch(
    async (error) => {
      await stop();
      throw error;
    },
  );
  return { pid: child.pid, stop };
}
