import { readFileSync } from 'node:fs';
import { checkServerIdentity } from 'node:tls';
import pg from 'pg';
import { Fault } from '../fault.ts';
import { errorCode, isCertificateError } from '../net/error-code.ts';
import { connectionReasons } from '../net/reasons.ts';
import { databaseReasons } from './reasons.ts';
import { addressOf, type DatabaseUri } from './uri.ts';

const noTls = 'The server does not support SSL connections';
const notAdmitted = /pg_hba|SSL required/;

/** The ways to connect that libpq would try, in order. Airflow reads the same URI, and pg's own `sslmode` differs. */
export function waysToConnect(uri: DatabaseUri, applicationName: string): pg.ClientConfig[] {
  const { parameters, ...login } = uri;
  const { sslmode = 'prefer', sslrootcert, options } = parameters;
  const config = {
    ...login,
    options,
    application_name: applicationName,
    keepAlive: true,
    connectionTimeoutMillis: 5000,
  };
  const plain = { ...config, ssl: false };
  const verified = sslrootcert && {
    ca: readFileSync(sslrootcert),
    // pg gives Node no name for an IP address, and Node would then check for "localhost".
    checkServerIdentity: ((_, certificate) =>
      sslmode === 'verify-full'
        ? checkServerIdentity(uri.host, certificate)
        : undefined) satisfies typeof checkServerIdentity,
  };
  const encrypted = { ...config, ssl: verified || { rejectUnauthorized: sslmode.startsWith('verify-') } };
  if (sslmode === 'disable') return [plain];
  return sslmode === 'prefer' || sslmode === 'allow' ? [encrypted, plain] : [encrypted];
}

/** Goes on to the next way only if the server turned this one away for its use of TLS, or for its lack of it. */
export async function firstThatConnects<Way, T>(ways: Way[], connect: (way: Way) => Promise<T>): Promise<T> {
  const [way, ...others] = ways;
  try {
    return await connect(way as Way);
  } catch (error) {
    const wantsOther = error instanceof Error && (error.message === noTls || notAdmitted.test(error.message));
    if (!wantsOther || others.length === 0) throw error;
    return firstThatConnects(others, connect);
  }
}

/** Runs `use` on one connection. A failure to connect is a `Fault`. */
export async function withConnection<T>(
  uri: DatabaseUri,
  use: (client: pg.Client) => Promise<T>,
): Promise<T> {
  const client = await firstThatConnects(waysToConnect(uri, 'plenum'), async (config) => {
    const attempt = new pg.Client({ ...config, query_timeout: 30_000 }).on('error', () => {});
    try {
      await attempt.connect();
      // A pooler lets us in before it has tried the server.
      await attempt.query('SELECT 1');
      return attempt;
    } catch (error) {
      await attempt.end();
      throw error;
    }
  }).catch((error: unknown) => {
    throw refusal(error, uri);
  });
  try {
    return await use(client);
  } finally {
    await client.end();
  }
}

function refusal(cause: unknown, uri: DatabaseUri): Fault {
  const server = `PostgreSQL at ${addressOf(uri)}`;
  const code = errorCode(cause);
  const words = cause instanceof Error ? cause.message : '';
  const fault = (reason: Fault['reason'], message: string) => new Fault(reason, message, { cause });

  if (isCertificateError(code))
    return fault(
      connectionReasons.UntrustedCertificate,
      `The certificate of ${server} is not trusted (${code}). Set caSecretRef to the CA that signed it, and use a host name that it is valid for.`,
    );
  if (words === noTls)
    return fault(
      connectionReasons.UntrustedCertificate,
      `${server} offers no TLS. Turn that on there, or remove sslmode and caSecretRef.`,
    );
  // PgBouncer has one code for all its refusals, so only its words tell them apart.
  if (code === '3D000' || words.startsWith('no such database'))
    return fault(
      databaseReasons.DatabaseNotFound,
      `${server} has no database "${uri.database}". Create it, or correct the URI.`,
    );
  if (notAdmitted.test(words))
    return fault(
      connectionReasons.AuthenticationFailed,
      `${server} admits no login of "${uri.user}" from this pod with this sslmode. Check sslmode in the URI, and the server's pg_hba.conf.`,
    );
  if (code.startsWith('28') || /authentication failed|no such user|password must be/i.test(words))
    return fault(
      connectionReasons.AuthenticationFailed,
      `${server} refuses the login of "${uri.user}". Correct the user and password in the Secret.`,
    );
  if (cause instanceof pg.DatabaseError)
    return fault(databaseReasons.DatabaseUnavailable, `${server} answers: ${words}.`);
  return fault(
    connectionReasons.Unreachable,
    `${server} can't be reached from this namespace${code === 'Error' ? '' : ` (${code})`}. Check the host and port, and any firewall or NetworkPolicy in between.`,
  );
}
