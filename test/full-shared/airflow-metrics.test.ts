// What a real cluster tells a monitoring system: through the operator, and by Airflow's own settings.
import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { deployments, pathOf, pods, services } from '../../src/kube/resources.ts';
import { probeDags, soon } from '../support/airflow.ts';
import { output } from '../support/kubernetes.ts';
import { localCluster, type LocalKubernetes } from '../support/local-cluster.ts';
import { sharedAirflow, type SharedAirflow } from '../support/shared-airflow.ts';

/** Prints each new StatsD name, and each new run of text in an OTLP request. */
const collector = `
  const seen = new Set();
  const note = (line) => seen.has(line) || (seen.add(line), console.log(line));
  require('dgram').createSocket('udp4', (packet) => note('statsd ' + String(packet).split(':')[0])).bind(8125);
  require('http').createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString('latin1');
    for (const words of body.match(/[\\w.]{4,}/g) ?? []) note(request.url + ' ' + words);
    response.end();
  }).listen(4318);
  process.on('SIGTERM', () => process.exit());`;

let kubernetes: LocalKubernetes;
let cluster: SharedAirflow;
let namespace: string;
let host: string;

const collected = () => output(kubernetes.kubectl(['-n', namespace, 'logs', 'collector']));

beforeAll(async () => {
  kubernetes = await localCluster();
  const { client } = kubernetes;
  namespace = await kubernetes.createNamespace('collector');
  host = `collector.${namespace}.svc`;
  const operator = await client.get(deployments, { namespace: 'plenum-system', name: 'plenum' });
  const { image } = operator!.spec!.template.spec!.containers[0]!;
  await soon(() =>
    client.create(pods, {
      metadata: { namespace, name: 'collector', labels: { app: 'collector' } },
      spec: { containers: [{ name: 'main', image, args: ['node', '-e', collector] }] },
    }),
  );
  cluster = await sharedAirflow(kubernetes, {
    dags: probeDags,
    spec: { config: { metrics: { statsd_on: 'True', statsd_host: host } } },
  });
});

afterAll(() => kubernetes.kubectl(['delete', 'namespace', namespace, '--wait=false']));

test('the operator reports a sync that found nothing new, and more import errors than status lists', async () => {
  const { client } = kubernetes;
  const valueOf = async (metric: string) => {
    const labelSelector = 'app.kubernetes.io/component=operator';
    const pages = (await client.list(pods, { namespace: 'plenum-system', labelSelector })).map(
      async ({ metadata }) =>
        text(await client.stream({ path: `${pathOf(pods, metadata)}:8080/proxy/metrics` })),
    );
    const series = new RegExp(`^${metric}\\{namespace="shared",name="shared",source="dags"\\} (.+)$`, 'm');
    return Number(series.exec((await Promise.all(pages)).join(''))?.[1]);
  };
  // The gate would hold them.
  await cluster.edit({ dags: { gate: { enabled: false } } });
  const broken = Array.from({ length: 6 }, (_, n) => [`broken_${n}.py`, 'import airflow, no_dag_module\n']);
  await cluster.repository.commit(Object.fromEntries(broken));
  await soon(async () => expect(await valueOf('plenum_airflow_dag_import_errors')).toBe(6));

  const arrivedAt = Date.parse((await cluster.get()).status!.dags!.syncedAt!);
  await soon(async () => {
    const readAt = Date.now() - 1000 * (await valueOf('plenum_airflow_dag_sync_age_seconds'));
    expect(readAt).toBeGreaterThan(arrivedAt + 10_000);
  });
});

test('StatsD reaches a collector whose name resolves only after the pods have started', async () => {
  const ports = [
    { name: 'statsd', port: 8125, protocol: 'UDP' },
    { name: 'otlp', port: 4318 },
  ];
  await kubernetes.client.create(services, {
    metadata: { namespace, name: 'collector' },
    spec: { selector: { app: 'collector' }, ports },
  });
  for (const name of ['scheduler_heartbeat', 'triggerer_heartbeat']) {
    await soon(async () => expect(await collected()).toContain(`statsd airflow.${name}`));
  }
  expect(await (await cluster.trigger('single', randomUUID())).end()).toBe('success');
  await soon(async () => expect(await collected()).toContain('statsd airflow.ti.finish.single.look.success'));
});

test('OpenTelemetry sends metrics and traces', async () => {
  const otel = { otel_on: 'True', otel_host: host, otel_port: '4318' };
  await cluster.respecify({
    config: { metrics: { ...otel, otel_interval_milliseconds: '2000' }, traces: otel },
    env: [{ name: 'OTEL_TRACES_EXPORTER', value: 'otlp_proto_http' }],
  });
  await cluster.reaches('Ready', 'Ready');
  expect(await (await cluster.trigger('single', randomUUID())).end()).toBe('success');
  await soon(async () => {
    const lines = await collected();
    expect(lines).toMatch(/^\/v1\/metrics .*airflow\.scheduler_heartbeat/m);
    expect(lines).toMatch(/^\/v1\/traces .*single/m);
  });
});
