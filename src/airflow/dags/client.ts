import {
  dagServerPaths,
  dagServerPort,
  statusPollSeconds,
  type DagServerStatus,
  type RunningTask,
  type UnservedQueues,
} from '../../programs/dag-server/protocol.ts';

export interface DagServerAddress {
  ip: string;
  token: string;
}

/** Each call throws if the server doesn't answer. */
export interface DagServerClient {
  /** With `after`, waits for a status that differs from it. */
  dagStatus(
    server: DagServerAddress,
    after: string | undefined,
    signal: AbortSignal,
  ): Promise<DagServerStatus>;
  /** Each source shows `request` in its status as soon as it has been read. */
  syncDags(server: DagServerAddress, request: string, signal: AbortSignal): Promise<DagServerStatus>;
  runningTasks(server: DagServerAddress, signal: AbortSignal): Promise<RunningTask[]>;
  unservedQueues: (
    server: DagServerAddress,
    served: string[],
    signal: AbortSignal,
  ) => Promise<UnservedQueues>;
}

export const httpDagServerClient: DagServerClient = {
  dagStatus: (server, after, signal) =>
    call(server, 'GET', dagServerPaths.status(after), statusPollSeconds + 10, signal),
  syncDags: (server, request, signal) => call(server, 'POST', dagServerPaths.sync(request), 290, signal),
  runningTasks: (server, signal) => call(server, 'GET', dagServerPaths.runningTasks, 10, signal),
  unservedQueues: (server, served, signal) =>
    call(server, 'POST', dagServerPaths.unservedQueues, 3, signal, JSON.stringify(served)),
};

async function call<T>(
  { ip, token }: DagServerAddress,
  method: string,
  path: string,
  seconds: number,
  signal: AbortSignal,
  payload?: string,
): Promise<T> {
  // Not AbortSignal.any(), which on Node 20 keeps every derived signal for as long as its source lives.
  const request = new AbortController();
  const abort = (): void => request.abort();
  const timer = setTimeout(abort, seconds * 1000);
  signal.addEventListener('abort', abort);
  try {
    const response = await fetch(`http://${ip.includes(':') ? `[${ip}]` : ip}:${dagServerPort}${path}`, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: payload,
      redirect: 'error',
      signal: request.signal,
    });
    const body = await response.text();
    if (!response.ok) throw new Error(`The DAG server answered ${response.status}`);
    return JSON.parse(body) as T;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  }
}
