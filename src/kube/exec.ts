import type { Readable, Writable } from 'node:stream';
import type { V1Status } from '@kubernetes/client-node';
import type { Connection } from './connection.ts';
import type { Ref } from './objects.ts';
import { closed, podSocket } from './pod-socket.ts';
import { pathOf, pods } from './resources.ts';

export interface Execution {
  pod: Ref;
  container: string;
  command: string[];
  stdin: Readable;
  stdout: Writable;
  stderr: Writable;
  /** Gives the command a terminal of this size. Its errors then come on `stdout`. */
  terminal?: { columns: number; rows: number } | undefined;
}

const channels = { stdin: 0, stdout: 1, stderr: 2, status: 3, resize: 4, close: 255 };
/** Proxies drop a connection that is silent for a minute. */
const pingMs = 20_000;

/** Runs a command in a pod, with no shell, and returns its exit code. */
export async function exec(connection: Connection, execution: Execution): Promise<number> {
  const { pod, container, command, stdin, stdout, stderr, terminal } = execution;
  const query = new URLSearchParams({ container, stdin: 'true', stdout: 'true' });
  query.set(terminal ? 'tty' : 'stderr', 'true');
  for (const word of command) query.append('command', word);
  const url = `${connection.server}${pathOf(pods, pod)}/exec?${query.toString()}`;
  // Earlier versions of the protocol can't say that the input has ended.
  const socket = podSocket(url, 'v5.channel.k8s.io', await connection.credentials());

  const send = (channel: number, payload: Buffer, sent?: () => void): void =>
    socket.send(Buffer.concat([Buffer.of(channel), payload]), sent);
  let pinging: NodeJS.Timeout | undefined;
  socket.on('open', () => {
    pinging = setInterval(() => socket.ping(), pingMs);
    if (terminal)
      send(channels.resize, Buffer.from(JSON.stringify({ Width: terminal.columns, Height: terminal.rows })));
    stdin.on('data', (chunk: Buffer) => {
      stdin.pause();
      send(channels.stdin, chunk, () => stdin.resume());
    });
    stdin.on('end', () => send(channels.close, Buffer.of(channels.stdin)));
  });

  let status = '';
  for (const output of [stdout, stderr]) output.on('drain', () => socket.resume());
  socket.on('message', (message: Buffer) => {
    const [channel, payload] = [message[0], message.subarray(1)];
    if (payload.length === 0) return;
    if (channel === channels.status) {
      status = payload.toString();
      // It comes last, and no more input is wanted.
      socket.terminate();
    } else if (!(channel === channels.stderr ? stderr : stdout).write(payload)) socket.pause();
  });

  await closed(socket).finally(() => clearInterval(pinging));
  if (!status) throw new Error(`The connection to the pod ${pod.name} ended before the command did.`);
  return exitCodeOf(JSON.parse(status) as V1Status);
}

function exitCodeOf({ status, details, message }: V1Status): number {
  if (status === 'Success') return 0;
  const code = details?.causes?.find(({ reason }) => reason === 'ExitCode')?.message;
  if (code === undefined) throw new Error(message);
  return Number(code);
}
