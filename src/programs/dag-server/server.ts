import { getRequestListener } from '@hono/node-server';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { routes } from './http.ts';
import { DagService, type DagServerContext } from './service.ts';
import type { DagServerSettings } from './settings.ts';

const drainMs = 10_000;

/** Resolves once it listens. `stopped` follows after the signal aborts and the downloads under way have ended. */
export async function startDagServer(
  settings: DagServerSettings,
  context: DagServerContext,
  address: { port: number; host?: string },
): Promise<{ port: number; stopped: Promise<void> }> {
  const service = new DagService(settings, context);
  const listener = getRequestListener(routes(service, settings, context.log).fetch, {
    overrideGlobalObjects: false,
  });
  const server = createServer((request, response) => void listener(request, response));
  await once(server.listen(address), 'listening');

  const stopped = service.run().then(async () => {
    const closed = once(server.close(), 'close');
    // A connection that was busy at close() would otherwise be kept alive.
    const sweep = setInterval(() => server.closeIdleConnections(), 50);
    const deadline = setTimeout(() => server.closeAllConnections(), drainMs);
    await closed;
    clearInterval(sweep);
    clearTimeout(deadline);
    await service.close();
  });
  return { port: (server.address() as AddressInfo).port, stopped };
}
