// The checks of `spec.authentication` that test/shared and test/full-shared have in common.
import { afterAll, beforeAll, expect } from 'vitest';
import { probeDags, soon } from './airflow.ts';
import { openPage } from './browser.ts';
import { output } from './kubernetes.ts';
import { localCluster, type LocalKubernetes } from './local-cluster.ts';
import {
  bindPassword,
  caOf,
  clientSecret,
  group,
  startLoginServers,
  type LoginServers,
} from './login-servers.ts';
import { sharedAirflow, type SharedAirflow } from './shared-airflow.ts';

interface LdapMode {
  ldaps: boolean;
  tls: object | undefined;
}

export const startTls = {
  mode: 'STARTTLS',
  ldaps: false,
  tls: { startTLS: true, caSecretRef: caOf('directory') },
};

export const ldapModes = [
  { mode: 'no TLS', ldaps: false, tls: undefined },
  { mode: 'unverified TLS', ldaps: true, tls: { insecureSkipVerify: true } },
  { mode: 'TLS verified against a CA', ldaps: true, tls: { caSecretRef: caOf('directory') } },
  startTls,
];

export const ldapOutcome = ({ tls }: LdapMode) => ({
  engineer: 'Op',
  wrongPassword: 'refused',
  // The directory accepts this person's password on encrypted connections alone.
  encryptedOnly: tls ? 'Viewer' : 'refused',
  localAdmin: 'Admin',
});

/** Gives the calling file the shared cluster with that spec, a directory and a provider. */
export function logins(spec: object = {}) {
  let kubernetes: LocalKubernetes;
  let cluster: SharedAirflow;
  let servers: LoginServers;
  let url: string;

  beforeAll(async () => {
    kubernetes = await localCluster();
    // The servers start while the cluster rolls. The first change of login waits for it.
    cluster = await sharedAirflow(kubernetes, { dags: probeDags, spec, wait: false });
    await cluster.reaches('PublicAccessReady', 'Published');
    url = (await cluster.get()).status!.apiServerURL!;
    servers = await startLoginServers(kubernetes, url);
  });
  afterAll(() => servers?.stop());

  async function use(authentication: object) {
    await cluster.respecify({ ...spec, authentication });
    await cluster.reaches('Ready', 'Ready');
    // The old pod keeps answering for a moment, with the old settings.
    await soon(async () => expect(await cluster.pods('api-server')).toHaveLength(1));
  }

  /** What a token may do: `Op` reads variables, and only `Admin` reads the audit log. */
  async function roleOf(token: string) {
    const probes = { Admin: '/eventLogs?limit=1', Op: '/variables', Viewer: '/dags' };
    for (const [role, path] of Object.entries(probes)) {
      const answer = await cluster.https('GET', `/api/v2${path}`, undefined, {
        authorization: `Bearer ${token}`,
      });
      if (answer.status === 200) return role;
      expect(answer.status, answer.body).toBe(403);
    }
    return 'no rights';
  }

  /** The role that this login has in the REST API, or `refused`. */
  async function restLogin(username: string, password = `${username}-password`) {
    const { status, body } = await cluster.https('POST', '/auth/token', { username, password });
    if (status === 400 || status === 401) return 'refused';
    expect(status, body).toBe(201);
    return roleOf(JSON.parse(body).access_token);
  }

  const log = () => output(kubernetes.kubectl(['-n', cluster.namespace, 'logs', 'deploy/shared-api-server']));
  const localAdmin = async () => restLogin('admin', await cluster.secret('admin', 'password'));

  const useLdap = ({ ldaps, tls }: LdapMode) =>
    use({
      ldap: {
        url: ldaps ? servers.ldapsUrl : servers.ldapUrl,
        tls,
        bindSecretRef: { name: 'directory-bind' },
        searchBase: 'ou=people,dc=example,dc=com',
        roleMapping: { [group('engineers')]: ['Op'], [group('analysts')]: ['Viewer'] },
      },
    });

  return {
    cluster: () => cluster,
    servers: () => servers,
    url: () => url,
    useLdap,
    roleOf,
    restLogin,
    localAdmin,
    log,
    useOidc: (caSecretRef: object) =>
      use({
        oidc: {
          issuer: servers.issuer,
          caSecretRef,
          clientSecretRef: { name: 'provider-client' },
          scopes: ['profile', 'email', 'groups'],
          roleMapping: { engineers: ['Op'] },
        },
      }),

    /** Switches to that mode, and tries the logins of `ldapOutcome`. */
    async tryLdap(mode: LdapMode) {
      await useLdap(mode);
      return {
        engineer: await restLogin('engineer'),
        wrongPassword: await restLogin('engineer', 'wrong'),
        encryptedOnly: await restLogin('encrypted'),
        localAdmin: await localAdmin(),
      };
    },

    async checkSecrecy() {
      const told = [
        await log(),
        JSON.stringify([await cluster.get(), await cluster.pods('api-server')]),
      ].join();
      for (const secret of [bindPassword, clientSecret, 'engineer-password'])
        expect(told).not.toContain(secret);
    },

    /** A page at the login that guards the list of DAGs, and each address that it has asked for. */
    async openLogin() {
      const page = await openPage({ forwards: servers.forwards });
      const visited: string[] = [];
      page.on('request', (request) => request.isNavigationRequest() && visited.push(request.url()));
      await page.goto(`${url}/auth/login/?next=/dags`);
      const token = async () => (await page.context().cookies(url)).find(({ name }) => name === '_token');
      return { page, visited, token };
    },
  };
}
