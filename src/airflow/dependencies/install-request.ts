import type { DebRepository, Dependencies, PipIndex } from '../../api/airflow/dependencies.ts';
import { Fault } from '../../fault.ts';
import { digest } from '../../kube/digest.ts';
import type { Secret } from '../../kube/objects.ts';
import { buildPaths } from '../../programs/publisher/protocol.ts';
import { referenceReasons } from '../../storage/reasons.ts';
import {
  decodeData,
  readCertificateAuthority,
  requireKey,
  requireSecret,
  type SecretReader,
} from '../../storage/secrets.ts';
import type { Requirements } from './requirements.ts';

/** What python/plenum_build is given. */
export interface InstallRequest {
  files: Record<string, string | Buffer>;
  /** A digest of everything that the installers see. It reveals no password. */
  fingerprint: string;
}

interface Login {
  url: URL;
  secret: string;
  username: string;
  password: string;
}

interface Section {
  files: Record<string, string | Buffer | undefined>;
  logins: Login[];
}

/** Reads the Secrets of those repositories that a listed package may come from. Failures are `Fault`s. */
export async function installRequest(
  { pip = [], deb = [], repositories = {} }: Dependencies,
  secretNamed: (name: string) => Promise<Secret | undefined>,
  requirements?: Requirements,
): Promise<InstallRequest> {
  const salts: (string | undefined)[] = [];
  const read: SecretReader = async (name) => {
    const secret = await secretNamed(name);
    salts.push(secret?.metadata.uid);
    return secret && decodeData(secret.data);
  };
  const { index, extraIndexes = [] } = ((pip.length > 0 || requirements) && repositories.pip) || {};
  const repository = deb.length > 0 ? repositories.deb : undefined;
  const sections = [
    await pipSection(index ? [index, ...extraIndexes] : extraIndexes, read),
    ...(repository ? [await aptSection(repository, read)] : []),
  ];

  const order = {
    pip: pip.map(({ name, version = '' }) => name + version.replace(/^(?=\d)/, '==')).toSorted(),
    deb: deb.map(({ name, version }) => (version ? `${name}=${version}` : name)).toSorted(),
    pipOptions: [
      ...(index ? indexOptions('--index-url', index) : []),
      ...extraIndexes.flatMap((extra) => indexOptions('--extra-index-url', extra)),
    ],
    defaultAptSources: !repository?.replacesDefaults,
    secrets: sections.flatMap(({ logins }) => logins.flatMap(spellings)),
    requirements: requirements && { main: requirements.main, fingerprint: requirements.fingerprint },
  };
  const files: InstallRequest['files'] = { 'order.json': JSON.stringify(order) };
  for (const [name, content] of sections.flatMap((section) => Object.entries(section.files))) {
    if (content) files[name] = content;
  }
  const fingerprint = digest([files, salts]);
  if (requirements) files['requirements.json'] = JSON.stringify([...requirements.files]);
  return { files, fingerprint };
}

/** pip ignores a plain HTTP index unless it is told to trust the host. */
function indexOptions(flag: string, { url }: PipIndex): string[] {
  const { protocol, host } = new URL(url);
  return [`${flag}=${url}`, ...(protocol === 'http:' ? [`--trusted-host=${host}`] : [])];
}

/** Credentials go in a netrc file, because pip hands its indexes' URLs to its children as arguments. */
async function pipSection(indexes: PipIndex[], read: SecretReader): Promise<Section> {
  const byHost = new Map<string, Login>();
  let authorities = '';
  for (const index of indexes) {
    if (index.caSecretRef) authorities += await readCertificateAuthority(read, index.caSecretRef);
    const login = await loginOf(index, read);
    if (!login) continue;
    const { hostname } = login.url;
    const other = byHost.get(hostname) ?? login;
    if (other.username !== login.username || other.password !== login.password) {
      throw new Fault(
        referenceReasons.InvalidSecret,
        `The Secrets "${other.secret}" and "${login.secret}" hold different logins for ${hostname}, and pip takes one for each host. Use one that can read both indexes.`,
      );
    }
    byHost.set(hostname, login);
  }
  const word = (text: string): string =>
    /^#|[\s"\\]/.test(text) ? `"${text.replaceAll(/["\\]/g, '\\$&')}"` : text;
  const logins = [...byHost.values()];
  const netrc = logins.map(
    ({ url, username, password }) =>
      `machine ${url.hostname} login ${word(username)} password ${word(password)}\n`,
  );
  return { files: { netrc: netrc.join(''), 'pip-ca.crt': authorities }, logins };
}

async function aptSection(repository: DebRepository, read: SecretReader): Promise<Section> {
  const { url, suite, components, signingKeySecretRef, caSecretRef } = repository;
  const login = await loginOf(repository, read);
  if (login && /\s/.test(login.username + login.password)) {
    throw new Fault(
      referenceReasons.InvalidSecret,
      `The login in the Secret "${login.secret}" holds white space, which APT can't read. Use another.`,
    );
  }
  const key = signingKeySecretRef && (await signingKey(signingKeySecretRef, read));
  const source = [
    'deb',
    ...(key ? [`[signed-by=${buildPaths.input}/${key.file}]`] : []),
    url,
    suite,
    ...(suite.endsWith('/') ? [] : components),
  ];
  return {
    files: {
      'apt.list': `${source.join(' ')}\n`,
      'apt-auth.conf':
        login && `machine ${login.url.host} login ${login.username} password ${login.password}\n`,
      'apt-ca.crt': caSecretRef && (await readCertificateAuthority(read, caSecretRef)),
      ...(key && { [key.file]: key.content }),
    },
    logins: login ? [login] : [],
  };
}

/** APT tells the two forms of a key apart by the file's name. */
async function signingKey(
  { name, key }: { name: string; key: string },
  read: SecretReader,
): Promise<{ file: string; content: Buffer }> {
  const data = await requireSecret(read, name);
  const armored = requireKey(data, name, key).includes('-----BEGIN PGP PUBLIC KEY BLOCK-----');
  const content = data[key] ?? Buffer.alloc(0);
  const publicKeyPackets = [0x98, 0x99, 0x9a, 0xc6];
  if (!armored && !publicKeyPackets.includes(content[0] ?? 0)) {
    throw new Fault(
      referenceReasons.InvalidSecret,
      `The key "${key}" of the Secret "${name}" holds no public OpenPGP key. Put the output of \`gpg --export\` there.`,
    );
  }
  return { file: armored ? 'apt-key.asc' : 'apt-key.gpg', content };
}

async function loginOf(
  { url, credentialsSecretRef }: PipIndex,
  read: SecretReader,
): Promise<Login | undefined> {
  if (!credentialsSecretRef) return undefined;
  const secret = credentialsSecretRef.name;
  const data = await requireSecret(read, secret);
  const [username, password] = [requireKey(data, secret, 'username'), requireKey(data, secret, 'password')];
  return { url: new URL(url), secret, username, password };
}

function spellings({ username, password }: Login): string[] {
  const basic = Buffer.from(`${username}:${password}`).toString('base64');
  return [...new Set([password, encodeURIComponent(password), password.replaceAll(/["\\]/g, '\\$&'), basic])];
}
