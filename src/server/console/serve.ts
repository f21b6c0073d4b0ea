import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { WebSocketServer, type VerifyClientCallbackAsync } from 'ws';
import { consoleApp, type ConsoleUser } from './app.ts';
import { AccessGuard } from './access-guard.ts';
import { serveSubscriptions } from './live.ts';
import { refusalOf } from './refusal.ts';

export interface RunningConsole {
  /** Whoever has it acts as the user. The secret is in the fragment, which browsers never send. */
  url: string;
  close(): void;
}

/** Serves the console on loopback. Port 0 takes a free one. */
export async function serveConsole(user: ConsoleUser, port = 0): Promise<RunningConsole> {
  const guard = new AccessGuard();
  const listener = getRequestListener((await consoleApp(user, guard)).fetch);
  const server = createServer((request, response) => void listener(request, response));
  await once(server.listen(port, '127.0.0.1'), 'listening');

  const verifyClient: VerifyClientCallbackAsync = ({ req: { headers } }, answer) => {
    try {
      guard.checkSite(headers.host, headers.origin);
      // The subprotocol is the only header that a page can set on a socket.
      guard.checkSecret(headers['sec-websocket-protocol']);
    } catch (error) {
      const { status, message } = refusalOf(error);
      return answer(false, status, message);
    }
    answer(true);
  };
  const sockets = new WebSocketServer({ server, path: '/live', maxPayload: 4096, verifyClient });
  sockets.on('connection', (socket) => serveSubscriptions(socket, user.client));

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/#secret=${guard.secret}`,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
}
