import { useEffect, useState } from 'preact/hooks';
import { ApiError } from '../../src/client/error.ts';
import { send, type Call } from '../../src/client/http.ts';
import type { Refusal } from '../../src/server/console/protocol.ts';
import { lockedOut, secret } from './secret.ts';

const endpoint = { url: `${location.origin}/api/v1`, token: secret };

export const pathTo = (namespace: string, ...steps: string[]): string =>
  `/namespaces/${[namespace, ...steps].map(encodeURIComponent).join('/')}`;

export async function request(path: string, call?: Call): Promise<Response> {
  try {
    return await send(endpoint, path, call);
  } catch (error) {
    if (error instanceof ApiError && error.reason === 'WrongSecret') lockedOut.value = true;
    throw error;
  }
}

export async function requestJson<T>(path: string, call?: Call): Promise<T> {
  return (await (await request(path, call)).json()) as T;
}

export function refusalFrom(error: unknown): Refusal {
  if (error instanceof ApiError) return error;
  return { status: 0, reason: 'Offline', message: 'Can’t reach `plenum console`. Check that it still runs.' };
}

/** Data that is loading, loaded or failed. After a later failure it has both a value and a problem. */
export interface Remote<T> {
  value?: T | undefined;
  problem?: Refusal | undefined;
}

const retryMs = 3000;

/** Reads `path` once, trying until it works. */
export function useDocument<T>(path: string): Remote<T> {
  const [remote, setRemote] = useState<Remote<T>>({});
  useEffect(() => {
    let retry: number | undefined;
    const read = () =>
      requestJson<T>(path).then(
        (value) => setRemote({ value }),
        (error: unknown) => {
          setRemote({ problem: refusalFrom(error) });
          if (!lockedOut.value) retry = window.setTimeout(() => void read(), retryMs);
        },
      );
    void read();
    return () => clearTimeout(retry);
  }, [path]);
  return remote;
}

/** A plain link can't carry the secret, so the file is fetched and then handed to the browser. */
export async function download(path: string, fileName: string, call?: Call): Promise<void> {
  const bytes = new Blob([await (await request(path, call)).blob()], { type: 'application/octet-stream' });
  const href = URL.createObjectURL(bytes);
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
