import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { openSync, closeSync, readFileSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { get } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensurePrograms } from '../../src/local/programs.ts';
import { lastLines } from '../../src/local/run.ts';
import { until } from '../../src/local/until.ts';
import { freePorts } from '../servers/daemon.ts';

export interface ApiServer {
  /** The path of a kubeconfig with cluster-admin rights. */
  kubeconfig: string;
  stop(): Promise<void>;
}

export interface ApiServerOptions {
  flags?: string[];
  /** By default the suite's: `api-oldest` runs the oldest that the chart accepts. */
  kubernetes?: 'oldest' | 'newest';
}

export const suiteKubernetes = process.env.PLENUM_TEST_KUBERNETES === 'oldest' ? 'oldest' : 'newest';
const mutatingPolicies = [
  '--feature-gates=MutatingAdmissionPolicy=true',
  '--runtime-config=admissionregistration.k8s.io/v1beta1=true',
];

/** Starts etcd and kube-apiserver on loopback. No controller runs: nothing is scheduled or garbage-collected. */
export async function startApiServer({
  flags = [],
  kubernetes = suiteKubernetes,
}: ApiServerOptions = {}): Promise<ApiServer> {
  // The oldest has no MutatingAdmissionPolicy, and refuses to start with a gate that it doesn't know.
  const [apiServer, ownFlags] =
    kubernetes === 'oldest'
      ? ['oldest-kube-apiserver', flags.filter((flag) => !flag.includes('MutatingAdmissionPolicy=false'))]
      : ['kube-apiserver', [...mutatingPolicies, ...flags]];
  const path = await ensurePrograms(['etcd', apiServer]);
  const folder = await mkdtemp(join(tmpdir(), 'plenum-api-server-'));
  const [etcdPort, peerPort, port] = await freePorts(3);
  const [etcd, peer] = [`http://127.0.0.1:${etcdPort}`, `http://127.0.0.1:${peerPort}`];
  const server = `https://127.0.0.1:${port}`;
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  await writeFile(join(folder, 'accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  await writeFile(join(folder, 'tokens.csv'), `${token},admin,admin,system:masters\n`);

  const died = new AbortController();
  const start = (program: string, args: string[]) => {
    const logFile = join(folder, `${program}.log`);
    const log = openSync(logFile, 'w');
    // setpriv ends the server with this process, however that ends.
    const child = spawn('setpriv', ['--pdeathsig', 'KILL', program, ...args], {
      cwd: folder,
      // Collecting garbage less often saves much of the CPU that a start takes.
      env: { PATH: path, GOGC: '400' },
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    const exited = once(child, 'exit').then(() =>
      died.abort(new Error(`${program} exited:\n${lastLines(readFileSync(logFile, 'utf8'))}`)),
    );
    return { child, exited };
  };
  const programs = [
    start('etcd', [
      '--data-dir=etcd',
      '--unsafe-no-fsync',
      '--heartbeat-interval=20',
      '--election-timeout=100',
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=${peer}`,
    ]),
    start(apiServer, [
      `--etcd-servers=${etcd}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      `--secure-port=${port}`,
      '--cert-dir=.',
      '--token-auth-file=tokens.csv',
      '--authorization-mode=RBAC',
      '--service-account-issuer=https://kubernetes.default.svc',
      '--service-account-key-file=accounts.key',
      '--service-account-signing-key-file=accounts.key',
      '--service-cluster-ip-range=10.96.0.0/16',
      '--disable-admission-plugins=ServiceAccount',
      ...ownFlags,
    ]),
  ];
  const stop = async () => {
    for (const { child } of programs) child.kill('SIGKILL');
    await Promise.all(programs.map(({ exited }) => exited));
    await rm(folder, { recursive: true, force: true });
  };

  const certificate = join(folder, 'apiserver.crt');
  const answers = async (route: string) => {
    const options = {
      ca: await readFile(certificate),
      headers: { authorization: `Bearer ${token}` },
      agent: false,
    };
    const [response] = await once(get(server + route, options), 'response');
    return response.resume().statusCode === 200;
  };
  try {
    await until(
      'the API server',
      async () => (await answers('/readyz')) && answers('/api/v1/namespaces/default'),
      {
        signal: died.signal,
      },
    );
  } catch (error) {
    await stop();
    throw error;
  }

  const kubeconfig = join(folder, 'kubeconfig');
  const authority = await readFile(certificate, 'base64');
  await writeFile(
    kubeconfig,
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster: { server, 'certificate-authority-data': authority } }],
      users: [{ name: 'admin', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
      'current-context': 'test',
    }),
  );
  return { kubeconfig, stop };
}
