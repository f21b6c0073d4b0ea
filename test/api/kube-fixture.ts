import { pino } from 'pino';
import { Registry } from 'prom-client';
import { afterAll, beforeAll, beforeEach, onTestFinished } from 'vitest';
import { KubeClient } from '../../src/kube/client.ts';
import { systemClock } from '../../src/kube/clock.ts';
import { configMaps } from '../../src/kube/resources.ts';
import { Runtime } from '../../src/kube/runtime.ts';
import { startApiServer, type ApiServer } from '../support/api-server.ts';
import { faultyProxy } from '../support/faulty-proxy.ts';
import { connect, type Kubernetes } from '../support/kubernetes.ts';

// Importing this gives each test a namespace on a bare API server, and a proxy to it that can fail.
export const log = pino({ level: 'silent' });

let server: ApiServer;
export let kubernetes: Kubernetes;
/** Goes straight to the API server, while `client` goes through `proxy`. */
export let admin: KubeClient;
export let client: KubeClient;
export let proxy: Awaited<ReturnType<typeof faultyProxy>>;
export let namespace: string;
export let signal: AbortSignal;

beforeAll(async () => {
  // With no cache of past events, a watch expires as soon as etcd compacts its history.
  server = await startApiServer({ flags: ['--watch-cache=false', '--etcd-compaction-interval=1s'] });
  kubernetes = await connect(server.kubeconfig);
  admin = kubernetes.client;
});
afterAll(() => server?.stop());

beforeEach(async () => {
  const stop = new AbortController();
  signal = stop.signal;
  namespace = await kubernetes.createNamespace('kube');
  proxy = await faultyProxy(kubernetes.connection);
  client = new KubeClient(proxy.connection, signal);
  onTestFinished(() => stop.abort());
});

export const ref = (name: string) => ({ namespace, name });
export const put = (name: string, value = '') =>
  admin.apply(configMaps, { metadata: ref(name), data: { value } });
export const names = (objects: { metadata: { name: string } }[]) =>
  objects.map((o) => o.metadata.name).toSorted();
export const stored = async () => names(await admin.list(configMaps, { namespace }));
export const newRuntime = () =>
  new Runtime({ client, clock: systemClock, log, metrics: new Registry(), signal });
