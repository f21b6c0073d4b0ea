import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { backoffMs, systemClock } from './clock.ts';
import type { Connection } from './connection.ts';
import { KubeError } from './errors.ts';

export interface Request {
  method?: string;
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  headers?: Record<string, string>;
  /** The socket's idle timeout; 0 for none. */
  idleMs?: number;
  signal?: AbortSignal | undefined;
}

const attempts = 5;

/** HTTP to one API server, over connections that stay open. */
export class Transport {
  readonly #connection: Connection;
  readonly #signal: AbortSignal | undefined;
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;

  /** Once `signal` aborts, every request fails: that is how a deposed leader is kept from writing. */
  constructor(connection: Connection, signal?: AbortSignal) {
    this.#connection = connection;
    this.#signal = signal;
    this.#protocol = connection.server.startsWith('http:') ? http : https;
    this.#agent = new this.#protocol.Agent({ keepAlive: true, maxFreeSockets: 32 });
    signal?.addEventListener('abort', () => this.#agent.destroy(), { once: true });
  }

  /** Resolves with the unread response, or throws a KubeError. Retries only 429s, and GETs after a reset. */
  async send(request: Request): Promise<IncomingMessage> {
    for (let attempt = 1; ; attempt++) {
      const last = attempt === attempts;
      const response = await this.#sendOnce(request).catch((error: NodeJS.ErrnoException) => {
        if (last || error.code !== 'ECONNRESET' || (request.method ?? 'GET') !== 'GET') throw error;
      });
      if (!response) continue;

      const status = response.statusCode ?? 0;
      if (status < 300) return response;
      const failure = KubeError.fromResponse(status, await text(response));
      if (status !== 429 || last) throw failure;
      const retryAfterMs = Number(response.headers['retry-after'] ?? 0) * 1000;
      await systemClock.sleep(
        Math.min(retryAfterMs || backoffMs(attempt), 10_000),
        request.signal ?? this.#signal,
      );
    }
  }

  async #sendOnce({
    method = 'GET',
    path,
    query = {},
    body,
    headers,
    idleMs = 30_000,
    signal,
  }: Request): Promise<IncomingMessage> {
    const credentials = await this.#connection.credentials();
    this.#signal?.throwIfAborted();
    const url = new URL(this.#connection.server + path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const payload = body === undefined ? undefined : Buffer.from(JSON.stringify(body));

    return new Promise((resolve, reject) => {
      const outgoing = this.#protocol.request(url, {
        agent: this.#agent,
        ...credentials,
        method,
        signal,
        timeout: idleMs,
        headers: {
          accept: 'application/json, */*',
          'user-agent': 'plenum',
          ...(payload && { 'content-type': 'application/json', 'content-length': payload.length }),
          ...(credentials.headers as http.OutgoingHttpHeaders | undefined),
          ...headers,
        },
      });
      outgoing.on('timeout', () =>
        outgoing.destroy(new Error(`${url.origin} was silent for ${idleMs / 1000}s.`)),
      );
      outgoing.on('response', resolve).on('error', reject).end(payload);
    });
  }
}
