import { randomBytes } from 'node:crypto';
import { readdir, readFile, rm } from 'node:fs/promises';
import { ensurePrograms } from '../../src/local/programs.ts';
import { freePorts, scratchFolder, startDaemon } from '../servers/daemon.ts';

/** Real SeaweedFS, started as the chart starts it, but for its folder, its ports and S3 on loopback. */
export async function startSeaweedFs({ path = ensurePrograms(['weed']) } = {}) {
  const template = await readFile(
    new URL('../../chart/templates/object-store.yaml', import.meta.url),
    'utf8',
  );
  const chartArgs = [...template.matchAll(/^ +- (-\S+|server)$/gm)].map(([, arg]) => arg);
  const chartEnv = [...template.matchAll(/name: (WEED_\w+)\s+value: '(.*)'/g)].map((match) => match.slice(1));
  const chartSecrets = [...template.matchAll(/name: (\w+)\s+valueFrom:\s+secretKeyRef: .* key: (\S+) /g)];

  const folder = await scratchFolder('seaweedfs');
  const portFlags = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [
    `${part}.port`,
    `${part}.port.grpc`,
  ]);
  portFlags.push('metricsPort');
  const ports = await freePorts(portFlags.length);
  // Of two values for a flag, the later wins.
  const args = [
    ...chartArgs,
    ...portFlags.map((flag, index) => `-${flag}=${ports[index]}`),
    `-dir=${folder}`,
    '-s3.ip.bind=127.0.0.1',
    '-metricsIp=127.0.0.1',
    `-s3.localSocket=${folder}/s3.sock`,
    `-filer.localSocket=${folder}/filer.sock`,
  ];

  const endpointUrl = `http://127.0.0.1:${ports[0]}`;
  const credentials = { accessKeyId: 'admin', secretAccessKey: randomBytes(20).toString('hex') };
  const env = {
    ...Object.fromEntries(chartEnv),
    ...Object.fromEntries(
      chartSecrets.map(([, name, key]) => [
        name,
        key === 'access-key-id' ? credentials.accessKeyId : credentials.secretAccessKey,
      ]),
    ),
    PATH: await path,
  };
  const ready = async () => (await fetch(`${endpointUrl}/healthz`)).ok;
  const launch = (stopWith = 'SIGKILL') =>
    startDaemon(['weed', ...args], { env, cwd: folder, ready, stopWith });
  let daemon = await launch();

  return {
    endpointUrl,
    credentials,
    folder,
    grpcPort: ports[1],
    metricsUrl: `http://127.0.0.1:${ports.at(-1)}/metrics`,
    pid: () => daemon.pid,
    /** With no warning, as when its node fails. `change` may set another PATH, or tamper with the folder. */
    async restart(change = async (_env: Record<string, string>) => {}) {
      await daemon.stop();
      await change(env);
      daemon = await launch();
    },
    async wipe() {
      for (const name of await readdir(folder))
        if (!name.startsWith('test.')) await rm(`${folder}/${name}`, { recursive: true });
    },
    async stop() {
      await daemon.stop();
      await rm(folder, { recursive: true });
    },
  };
}
