import { ApiError } from './error.ts';

export interface Endpoint {
  /** Where Plenum answers, such as `http://plenum.plenum-system.svc:8080`. */
  url: string;
  /** A bearer token. A function is asked before each request, because tokens rotate. */
  token?: string | (() => string | Promise<string>) | undefined;
  /** Sends the requests instead of the global `fetch`. */
  fetch?: ((request: Request) => Response | Promise<Response>) | undefined;
}

export interface Call {
  method?: string;
  query?: Record<string, string | number | boolean | readonly string[] | undefined> | undefined;
  json?: unknown;
  bytes?: Blob;
  signal?: AbortSignal | undefined;
}

/** Resolves with the unread response, or throws an ApiError. */
export async function send(endpoint: Endpoint, path: string, call: Call = {}): Promise<Response> {
  const { method = 'GET', query = {}, json, bytes, signal = null } = call;
  const url = new URL(endpoint.url.replace(/\/$/, '') + path);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
  }

  const headers = new Headers();
  const token = typeof endpoint.token === 'function' ? await endpoint.token() : endpoint.token;
  if (token) headers.set('authorization', `Bearer ${token.trim()}`);
  if (json !== undefined) headers.set('content-type', 'application/json');

  const body = json === undefined ? (bytes ?? null) : JSON.stringify(json);
  const response = await (endpoint.fetch ?? fetch)(new Request(url, { method, headers, body, signal }));
  if (!response.ok) throw ApiError.fromResponse(response.status, await response.text());
  return response;
}

export async function receive<T>(endpoint: Endpoint, path: string, call?: Call): Promise<T> {
  return (await (await send(endpoint, path, call)).json()) as T;
}

/** Encodes a name as one path segment. `.` and `..` are refused, because URLs resolve them even when escaped. */
export function segment(name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new ApiError(400, 'BadRequest', `"${name}" is not a name.`);
  return encodeURIComponent(name);
}

/** The values in a stream that holds one JSON document per line. */
export async function* jsonLines<T>(chunks: AsyncIterable<Uint8Array> | null): AsyncGenerator<T> {
  const decoder = new TextDecoder();
  let partial = '';
  for await (const chunk of chunks ?? []) {
    const lines = (partial + decoder.decode(chunk, { stream: true })).split('\n');
    partial = lines.pop() ?? '';
    for (const line of lines) if (line) yield JSON.parse(line) as T;
  }
}

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

const retryForMs = 120_000;

/** Retries `request` for up to two minutes while Plenum is unavailable or busy, as during an upgrade. */
export async function withRetries<T>(request: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const deadline = Date.now() + retryForMs;
  for (let pauseMs = 100; ; pauseMs = Math.min(pauseMs * 2, 3000)) {
    try {
      return await request();
    } catch (error) {
      if (!isTransient(error) || signal?.aborted || Date.now() > deadline) throw error;
    }
    await pause(pauseMs);
  }
}

function isTransient(error: unknown): boolean {
  if (error instanceof ApiError) return [429, 502, 503, 504].includes(error.status);
  // How fetch reports a failure of the network.
  return error instanceof TypeError && /fetch|network/i.test(error.message);
}
