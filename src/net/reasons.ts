import { defineFaultReasons } from '../fault.ts';

/** Why a Git server, an object store or a database refused us, or did not answer. */
export const connectionReasons = defineFaultReasons({
  Unreachable: {
    meaning: 'The server gives no answer from this namespace',
    remedy: 'Check the address, the server, and any firewall or NetworkPolicy',
    transient: true,
  },
  AuthenticationFailed: {
    meaning: 'The password or key is wrong. PostgreSQL also says this if no line of `pg_hba.conf` matches',
    remedy: 'Correct the Secret',
  },
  AccessDenied: {
    meaning: 'The login lacks a right that it needs, or the database is a read-only replica',
    remedy: 'Grant what the message names',
  },
  UntrustedCertificate: {
    meaning: 'The certificate is from another CA or for another host name, or the database offers no TLS',
    remedy: 'Correct `caSecretRef` or the host name',
  },
});
