import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import type { KubeClient } from './client.ts';
import type { Connection } from './connection.ts';
import { selectorFor, type Ref } from './objects.ts';
import { closed, podSocket } from './pod-socket.ts';
import { isServing } from './pod-state.ts';
import { pathOf, pods, services } from './resources.ts';

export interface PodPort {
  pod: Ref;
  port: number;
}

export interface PortForward {
  /** On 127.0.0.1. */
  port: number;
  close: () => void;
}

export interface ForwardOptions {
  /** Called for each connection, so that a forward outlives its pod. */
  target: () => Promise<PodPort>;
  /** A free one if absent. */
  localPort?: number | undefined;
  /** Called with the cause when a connection is dropped. The local client sees only a reset. */
  onError: (error: unknown) => void;
}

const dataChannel = 0;

/** Listens on loopback, and carries each connection to a pod's port through the API server. */
export async function forwardPort(
  connection: Connection,
  { target, localPort = 0, onError }: ForwardOptions,
): Promise<PortForward> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    target()
      .then((podPort) => tunnel(connection, podPort, socket))
      .catch((error: unknown) => {
        if (!socket.destroyed) onError(error);
        socket.destroy();
      });
  });
  await once(server.listen(localPort, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** A ready pod behind a Service's port, if there is one. */
export async function podBehind(
  client: KubeClient,
  ref: Ref,
  servicePort: number,
): Promise<PodPort | undefined> {
  const { selector, ports } = (await client.get(services, ref))?.spec ?? {};
  const served = ports?.find(({ port }) => port === servicePort);
  if (!selector || !served) return undefined;
  const labelSelector = selectorFor(selector);
  const candidates = await client.list(pods, { namespace: ref.namespace, labelSelector });
  const pod = candidates.find(isServing);
  const { targetPort = servicePort } = served;
  const declared = pod?.spec?.containers.flatMap((container) => container.ports ?? []);
  const port =
    typeof targetPort === 'number'
      ? targetPort
      : declared?.find(({ name }) => name === targetPort)?.containerPort;
  return pod && port ? { pod: pod.metadata, port } : undefined;
}

/** Resolves when either end closes. The second channel has the kubelet's errors. */
async function tunnel(connection: Connection, { pod, port }: PodPort, socket: Socket): Promise<void> {
  const url = `${connection.server}${pathOf(pods, pod)}/portforward?ports=${port}`;
  const credentials = await connection.credentials();
  if (socket.destroyed) return;
  const remote = podSocket(url, 'v4.channel.k8s.io', credentials);
  socket.on('close', () => remote.terminate()).on('drain', () => remote.resume());

  await new Promise<void>((resolve, reject) => {
    const opened = new Set<number | undefined>();
    remote.on('message', (message: Buffer) => {
      const channel = message[0];
      // A channel's first two bytes repeat the port.
      const payload = message.subarray(opened.has(channel) ? 1 : 3);
      opened.add(channel);
      if (payload.length === 0) return;
      if (channel !== dataChannel) reject(new Error(payload.toString()));
      else if (!socket.write(payload)) remote.pause();
    });
    remote.on('open', () =>
      socket.on('data', (chunk) => {
        socket.pause();
        remote.send(Buffer.concat([Buffer.of(dataChannel), chunk]), () => socket.resume());
      }),
    );
    closed(remote).then(resolve, reject);
  });
  socket.end();
}
