import { z } from 'zod';
import { secretValue, type Secret } from './objects.ts';
import { canonicalHost, type ImageName } from './image-name.ts';

const logins = z.record(
  z.string(),
  z.object({ username: z.string().optional(), password: z.string().optional(), auth: z.string().optional() }),
);

/** The `auths` of a Docker config, by registry. */
export type DockerAuths = z.output<typeof logins>;

export const dockerConfigType = 'kubernetes.io/dockerconfigjson';
export const dockerConfigKey = '.dockerconfigjson';

/** Undefined if the Secret is not a valid pull Secret. */
export function dockerAuthsOf(secret: Secret | undefined): DockerAuths | undefined {
  const [config, legacy] = [secretValue(secret, dockerConfigKey), secretValue(secret, '.dockercfg')];
  try {
    return logins.parse(config ? (JSON.parse(config) as { auths: unknown }).auths : JSON.parse(legacy ?? ''));
  } catch {
    // The parser's message would quote the text.
    return undefined;
  }
}

/** The HTTP Basic credential for a repository. As with the kubelet, the most specific entry wins. */
export function basicAuthFor(
  all: DockerAuths,
  { host, path }: Omit<ImageName, 'version'>,
): string | undefined {
  const matching = Object.entries(all).flatMap(([key, login]) => {
    const [pattern = '', ...folders] = key.replace(/^https?:\/\//, '').split('/');
    const prefix = folders.join('/').replace(/^v[12](\/|$)|\/$/g, '');
    const [wanted, actual] = [canonicalHost(pattern).split('.'), host.split('.')];
    const sameHost =
      wanted.length === actual.length && wanted.every((label, at) => label === '*' || label === actual[at]);
    return sameHost && (!prefix || `${path}/`.startsWith(`${prefix}/`)) ? [{ prefix, login }] : [];
  });
  const login = matching.toSorted((a, b) => b.prefix.length - a.prefix.length)[0]?.login;
  return login && (login.auth || Buffer.from(`${login.username}:${login.password}`).toString('base64'));
}
