import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { gitServerReference } from './images/catalog.ts';
import {
  deploy,
  kubectl,
  serverWithVolume,
  servicesNamespace as namespace,
  type LocalCluster,
} from './local-cluster.ts';

export const gitHost = `git.${namespace}.svc`;

export function deployGitServer(cluster: LocalCluster, imageDigest: string): Promise<void> {
  return deploy(cluster, 'git', gitServerObjects(imageDigest));
}

/** Makes the folder's files the whole content of a public repository's `main`. Returns its URL in the cluster. */
export async function publishRepository(
  cluster: LocalCluster,
  name: string,
  folder: string,
): Promise<string> {
  const files: Record<string, Uint8Array> = {};
  for (const path of await readdir(folder, { recursive: true })) {
    const skipped = path.split('/').some((part) => part === '.git' || part === '__pycache__');
    if (!skipped && (await stat(join(folder, path))).isFile())
      files[path] = await readFile(join(folder, path));
  }
  await createRepository(cluster, name, 'public');
  await commitFiles(cluster, name, { files, remove: ['.'], message: `Publish ${name}` });
  return publicUrl(name);
}

export function publicUrl(name: string): string {
  return `http://${gitHost}/public/${name}.git`;
}

export async function createRepository(
  cluster: LocalCluster,
  name: string,
  access: 'public' | 'private',
): Promise<void> {
  if (!/^\w[\w.-]*$/.test(name)) {
    throw new Error(`"${name}" can't name a repository. Use letters, digits, dots, dashes and underscores.`);
  }
  await onGitServer(cluster, ['git-admin', 'create', name, access]);
}

export interface Change {
  files?: Record<string, string | Uint8Array>;
  /** Symbolic links, each with its target. */
  links?: Record<string, string>;
  /** Files or folders to delete first. */
  remove?: string[];
  /** `main` by default. A new branch starts from `main`. */
  branch?: string;
  message?: string;
}

/** Returns the branch's commit afterwards. A change that changes nothing makes no commit. */
export async function commitFiles(cluster: LocalCluster, name: string, change: Change): Promise<string> {
  const { files = {}, links = {}, remove = [], branch = 'main', message = 'Change files' } = change;
  const archive = pack();
  for (const [path, content] of Object.entries(files)) archive.entry({ name: path }, Buffer.from(content));
  for (const [name, linkname] of Object.entries(links)) archive.entry({ name, type: 'symlink', linkname });
  archive.finalize();
  return onGitServer(
    cluster,
    ['git-admin', 'commit', name, branch, message, ...remove],
    await buffer(archive),
  );
}

export async function onGitServer(
  cluster: LocalCluster,
  command: string[],
  input?: string | Uint8Array,
): Promise<string> {
  const exec = ['-n', namespace, 'exec', ...(input === undefined ? [] : ['--stdin']), 'deployment/git', '--'];
  return (await kubectl(cluster, [...exec, ...command], input)).trim();
}

function gitServerObjects(imageDigest: string): object[] {
  const metadata = { name: 'git', namespace };
  const labels = { app: 'git' };
  const container = {
    name: 'git',
    image: gitServerReference,
    imagePullPolicy: 'IfNotPresent',
    volumeMounts: [{ name: 'repositories', mountPath: '/srv/git' }],
    readinessProbe: { tcpSocket: { port: 8443 }, periodSeconds: 2 },
  };
  const ports = [
    { name: 'http', port: 80, targetPort: 8080 },
    { name: 'https', port: 443, targetPort: 8443 },
    { name: 'ssh', port: 22, targetPort: 2222 },
  ];
  return [
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: labels, ports } },
    ...serverWithVolume('git', '1Gi', imageDigest, {
      automountServiceAccountToken: false,
      securityContext: { fsGroup: 1000 },
      containers: [container],
      volumes: [{ name: 'repositories', persistentVolumeClaim: { claimName: 'git' } }],
    }),
  ];
}
