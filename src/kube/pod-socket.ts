import type { RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { KubeError } from './errors.ts';

/** A WebSocket to a pod's subresource. Each message starts with a byte that names its channel. */
export function podSocket(url: string, protocol: string, credentials: RequestOptions): WebSocket {
  return new WebSocket(url, protocol, {
    ...(credentials as WebSocket.ClientOptions),
    handshakeTimeout: 30_000,
  });
}

/** Rejects with the API server's own words if it refuses the socket. */
export function closed(socket: WebSocket): Promise<void> {
  return new Promise((resolve, reject) => {
    socket.on('unexpected-response', (_request, response) => {
      text(response).then((body) => reject(KubeError.fromResponse(response.statusCode ?? 0, body)), reject);
    });
    socket.on('error', reject).on('close', () => resolve());
  });
}
