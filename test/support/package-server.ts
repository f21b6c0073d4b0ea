import { randomBytes } from 'node:crypto';
import { createAuthority, issue } from '../../src/airflow/access/x509.ts';
import { secretData } from '../../src/kube/objects.ts';
import { namespaces, pods, secrets, services } from '../../src/kube/resources.ts';
import { testImage } from './images.ts';
import { output } from './kubernetes.ts';
import type { LocalKubernetes } from './local-cluster.ts';

export type PackageServer = Awaited<ReturnType<typeof startPackageServer>>;

/** A pip index and a signed APT repository in the local cluster. test/images/package-server lists their packages. */
export async function startPackageServer(kubernetes: LocalKubernetes) {
  const { client } = kubernetes;
  const image = await testImage('package-server');
  const namespace = await kubernetes.createNamespace('packages');
  const metadata = { namespace, name: 'packages', labels: { app: 'packages' } };
  const host = `packages.${namespace}.svc`;
  const validity = { now: Date.now(), lifetimeMs: 86_400_000 };
  const authority = await createAuthority(validity);
  const { certificate, key } = await issue(authority, host, validity);
  const token = randomBytes(12).toString('hex');
  // With the characters that URLs and netrc files treat specially.
  const password = `#"\\@/%41${token}`;

  const putSecret = (to: string, name: string, values: Record<string, string>) =>
    client.apply(secrets, { metadata: { namespace: to, name }, data: secretData(values) });
  await putSecret(namespace, 'server', {
    'tls.crt': certificate,
    'tls.key': key,
    users: `reader:{PLAIN}${password}\n`,
  });
  await client.create(services, { metadata, spec: { selector: metadata.labels, ports: [{ port: 443 }] } });
  const container = {
    name: 'nginx',
    image,
    volumeMounts: [{ name: 'server', mountPath: '/run/server' }],
    readinessProbe: { tcpSocket: { port: 443 }, periodSeconds: 1 },
  };
  const spec = { containers: [container], volumes: [{ name: 'server', secret: { secretName: 'server' } }] };
  const kubectl = (...args: string[]) => output(kubernetes.kubectl(['-n', namespace, ...args]));
  await kubectl('wait', '--for=create', 'serviceaccount/default');
  await client.create(pods, { metadata, spec });
  await kubectl('wait', '--for=condition=Ready', 'pod/packages', '--timeout=2m');

  const values = {
    username: 'reader',
    password,
    'ca.crt': authority.certificate,
    'signing.asc': await kubectl('exec', 'packages', '--', 'cat', '/srv/signing.asc'),
    'other.asc': await kubectl('exec', 'packages', '--', 'cat', '/srv/other.asc'),
  };
  const access = {
    credentialsSecretRef: { name: 'packages' },
    caSecretRef: { name: 'packages', key: 'ca.crt' },
  };
  return {
    /** The part of the password that reads the same however it is escaped. */
    token,
    /** `spec.dependencies.repositories`. */
    repositories: {
      pip: { index: { url: `https://${host}/simple`, ...access } },
      deb: {
        url: `https://${host}/debian`,
        suite: 'stable',
        signingKeySecretRef: { name: 'packages', key: 'signing.asc' },
        replacesDefaults: true,
        ...access,
      },
    },
    /** What `--hash` takes for a version of plenum-greeting. */
    async hashOfGreeting(version: string) {
      const wheel = `/srv/simple/plenum-greeting/plenum_greeting-${version}-py3-none-any.whl`;
      return `sha256:${(await kubectl('exec', 'packages', '--', 'sha256sum', wheel)).split(' ')[0]}`;
    },
    /** Puts the Secret that those name in a cluster's namespace. */
    admit: (to: string) => putSecret(to, 'packages', values),
    stop: () => client.delete(namespaces, { name: namespace }),
  };
}
