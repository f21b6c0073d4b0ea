import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import { connect, type Socket } from 'node:net';
import type { Clock } from '../../../kube/clock.ts';
import { visitOf } from './visit.ts';
import { waitingPage } from './waiting-page.ts';

export interface Upstream {
  host: string;
  port: number;
}

/** One cluster, as its door sees it. */
export interface BehindDoor {
  knock(): void;
  /** An API server that serves, if there is one. */
  upstream(): Upstream | undefined;
  /** False if a network policy must decide on the caller, which it can't once the operator passes the request on. */
  mayForward(): Promise<boolean>;
}

/** Node ends a request whose body is not read within five minutes. */
const holdMs = 4 * 60_000;
const lookEveryMs = 100;
const connectMs = 5000;
/** For the network to lead to a new API server. */
const rerouteMs = 1000;

/** Answers in Airflow's place. A call is held until an API server serves, and is passed on at most once. */
export async function answer(
  request: IncomingMessage,
  response: ServerResponse,
  cluster: BehindDoor,
  clock: Clock,
): Promise<void> {
  // A connection that stayed open would keep coming here.
  response.shouldKeepAlive = false;
  const visit = visitOf(request.method ?? '', request.url ?? '', request.headers);
  if (visit === 'own pod') return refuse(response, 'Airflow is starting.');
  if (!cluster.upstream()) {
    if (visit === 'probe') return send(response, 200, 'application/json', '{"status":"sleeping"}');
    if (visit === 'open tab') return refuse(response, 'Airflow is asleep. Reload the page to wake it.');
    cluster.knock();
    if (visit === 'browser') return send(response, 503, 'text/html; charset=utf-8', waitingPage);
  }

  const gone = new AbortController();
  response.once('close', () => gone.abort());
  const deadline = clock.monotonic() + holdMs;
  // A caller that has given up may try again, so its request must have no effect.
  while (!gone.signal.aborted && clock.monotonic() < deadline) {
    if (cluster.upstream() && !(await cluster.mayForward())) {
      await clock.sleep(rerouteMs, gone.signal);
      // Relative, and with one slash, so that it names no other host.
      return void response
        .writeHead(307, { location: `/${(request.url ?? '').replace(/^[/\\]+/, '')}` })
        .end();
    }
    const upstream = cluster.upstream();
    const socket = upstream && (await connectTo(upstream, gone.signal));
    if (socket) return forward(request, response, socket);
    await clock.sleep(upstream ? rerouteMs : lookEveryMs, gone.signal);
    if (!gone.signal.aborted) cluster.knock();
  }
  refuse(
    response,
    "Airflow has not woken yet, and the request had no effect. The cluster's status says why.",
  );
}

/** Undefined if it can't be reached. A new pod may be ready before the network's policies let anyone in. */
async function connectTo(upstream: Upstream, signal: AbortSignal): Promise<Socket | undefined> {
  const socket = connect({ ...upstream, signal });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(connectMs) });
    return socket;
  } catch {
    return void socket.destroy();
  }
}

function forward(request: IncomingMessage, response: ServerResponse, socket: Socket): void {
  const { expect, upgrade, connection, ...headers } = request.headers;
  const onward = httpRequest({
    createConnection: () => socket,
    method: request.method,
    path: request.url,
    headers: { ...headers, connection: 'close' },
  });
  onward.on('response', (answered) => {
    response.writeHead(answered.statusCode ?? 502, answered.rawHeaders);
    answered.on('error', () => response.destroy()).pipe(response);
  });
  onward.on('error', () =>
    response.headersSent
      ? response.destroy()
      : send(response, 502, 'application/json', detail('Airflow woke, but gave no answer.')),
  );
  request.pipe(onward);
}

/** In the shape of Airflow's own errors, which its UI shows. */
const detail = (message: string): string => JSON.stringify({ detail: message });

export function refuse(response: ServerResponse, message: string): void {
  send(response, 503, 'application/json', detail(message));
}

function send(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, {
    'content-type': type,
    'cache-control': 'no-store',
    ...(status === 503 && { 'retry-after': '2' }),
  });
  response.end(body);
}
