import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { KubeClient } from '../../src/kube/client.ts';
import { kubeconfigConnection, type Connection } from '../../src/kube/connection.ts';
import { namespaces, pathOf, pods } from '../../src/kube/resources.ts';
import { ensurePrograms } from '../../src/local/programs.ts';
import { packagePath } from '../../src/package-root.ts';

export interface Exit {
  code: number;
  stdout: string;
  stderr: string;
}

export type Kubernetes = Awaited<ReturnType<typeof connect>>;

/** An admin's view of a real API server: a client, and the programs that people use. */
export async function connect(kubeconfig: string) {
  const connection = await kubeconfigConnection({ path: kubeconfig });
  const client = new KubeClient(connection);
  const env = { ...process.env, KUBECONFIG: kubeconfig, PATH: await ensurePrograms(['kubectl', 'helm']) };

  const run = (program: string, args: string[], input = '') =>
    new Promise<Exit>((resolve) => {
      const child = execFile(program, args, { env, maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
        resolve({ code: error ? Number(error.code) || 1 : 0, stdout, stderr }),
      );
      child.stdin?.on('error', () => undefined).end(input);
    });

  return {
    kubeconfig,
    connection,
    client,
    env,
    kubectl: (args: string[], input?: string) => run('kubectl', args, input),
    helm: (args: string[]) => run('helm', args),
    plenum: (args: string[], input?: string) => run(packagePath('bin/plenum'), args, input),

    evict: (namespace: string, name: string) =>
      client.request({
        method: 'POST',
        path: `${pathOf(pods, { namespace, name })}/eviction`,
        body: { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { namespace, name } },
      }),

    async createNamespace(this: void, prefix: string, labels: Record<string, string> = {}): Promise<string> {
      const name = `${prefix}-${randomBytes(3).toString('hex')}`;
      await client.create(namespaces, { metadata: { name, labels } });
      return name;
    },

    /** A connection with a service account's own token. */
    async connectAs(namespace: string, account: string): Promise<Connection & { token: string }> {
      const { status } = await client.request<{ status: { token: string } }>({
        method: 'POST',
        path: `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`,
        body: { spec: { expirationSeconds: 3600 } },
      });
      const { ca } = await connection.credentials();
      const credentials = { ca, headers: { authorization: `Bearer ${status.token}` } };
      return { server: connection.server, token: status.token, credentials: async () => credentials };
    },
  };
}

/** The output of a program that must succeed. */
export async function output(running: Promise<Exit>): Promise<string> {
  const { code, stdout, stderr } = await running;
  if (code !== 0) throw new Error(`Exit code ${code}:\n${stdout}\n${stderr}`);
  return stdout;
}
