import type { WebSocket } from 'ws';
import { z } from 'zod';
import type { KubeClient } from '../../kube/client.ts';
import { feed } from './feed.ts';
import type { PageMessage, ServerMessage, Topics } from './protocol.ts';
import { topics } from './topics.ts';

const pageMessage: z.ZodType<PageMessage> = z.strictObject({
  id: z.int(),
  follow: z
    .strictObject({
      topic: z.enum(Object.keys(topics) as (keyof Topics)[]),
      namespace: z.string().optional(),
      of: z.string().optional(),
    })
    .optional(),
});

/** A page that is this far behind, perhaps suspended, is disconnected. It reloads its data when it reconnects. */
const longestBacklogBytes = 64 * 2 ** 20;

/** Serves one tab's subscriptions. They share a socket because browsers allow all tabs only six requests at once. */
export function serveSubscriptions(socket: WebSocket, client: KubeClient): void {
  const subscriptions = new Map<number, AbortController>();
  const send = (message: ServerMessage) =>
    socket.bufferedAmount > longestBacklogBytes ? socket.terminate() : socket.send(JSON.stringify(message));

  socket.on('message', (data: Buffer) => {
    const message = read(data);
    if (!message) return socket.close(1008, 'That is not a subscription.');
    const { id, follow } = message;
    subscriptions.get(id)?.abort();
    subscriptions.delete(id);
    if (!follow) return;
    const ended = new AbortController();
    subscriptions.set(id, ended);
    void feed(client, follow, (update) => send({ id, ...update }), ended.signal);
  });
  socket.on('error', () => socket.terminate());
  socket.on('close', () => subscriptions.forEach((subscription) => subscription.abort()));
}

function read(data: Buffer): PageMessage | undefined {
  try {
    return pageMessage.parse(JSON.parse(data.toString()));
  } catch {
    return undefined;
  }
}
