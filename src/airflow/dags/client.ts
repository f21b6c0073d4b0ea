import {
  dagServerPort,
  dagServerPaths,
  statusPollSeconds,
  type DagServerStatus,
} from '../../programs/dag-server/protocol.ts';
import { declareOverHttp, type Declare } from '../declarations/client.ts';
import { ports } from '../names.ts';

export interface DagServerAddress {
  ip: string;
  token: string;
}

/** The operator's calls to a cluster's own pods. Each throws if the pod doesn't answer. */
export interface PodClients {
  /** Whether Airflow accepts this login. */
  logIn(host: string, login: { username: string; password: string }): Promise<boolean>;
  declare: Declare;
  /** With `after`, waits for a status that differs from it. */
  dagStatus(
    server: DagServerAddress,
    after: string | undefined,
    signal: AbortSignal,
  ): Promise<DagServerStatus>;
  /** Each source shows `request` in its status as soon as it has been read. */
  syncDags(server: DagServerAddress, request: string, signal: AbortSignal): Promise<DagServerStatus>;
}

export const httpPodClients: PodClients = {
  async logIn(host, login) {
    const response = await fetch(`http://${host}:${ports.apiServer}/auth/token`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(login),
      redirect: 'error',
      signal: AbortSignal.timeout(15_000),
    });
    await response.body?.cancel();
    if (!response.ok && response.status !== 401) throw new Error(`Airflow answered ${response.status}`);
    return response.ok;
  },
  declare: declareOverHttp,
  dagStatus: (server, after, signal) =>
    ask(server, 'GET', dagServerPaths.status(after), statusPollSeconds + 10, signal),
  syncDags: (server, request, signal) => ask(server, 'POST', dagServerPaths.sync(request), 290, signal),
};

async function ask(
  { ip, token }: DagServerAddress,
  method: string,
  path: string,
  seconds: number,
  signal: AbortSignal,
): Promise<DagServerStatus> {
  // Not AbortSignal.any(), which on Node 20 keeps every derived signal for as long as its source lives.
  const request = new AbortController();
  const abort = (): void => request.abort();
  const timer = setTimeout(abort, seconds * 1000);
  signal.addEventListener('abort', abort);
  try {
    const response = await fetch(`http://${ip.includes(':') ? `[${ip}]` : ip}:${dagServerPort}${path}`, {
      method,
      headers: { authorization: `Bearer ${token}` },
      redirect: 'error',
      signal: request.signal,
    });
    const body = await response.text();
    if (!response.ok) throw new Error(`The DAG server answered ${response.status}`);
    return JSON.parse(body) as DagServerStatus;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  }
}
