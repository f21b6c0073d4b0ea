// What the operator and `database-job` agree on.
import type { BackupSummary } from '../../api/airflow/backups.ts';
import { defineFaultReasons, Fault, isFault, type FaultReason } from '../../fault.ts';
import { messageOf } from '../../kube/errors.ts';
import { own } from '../../kube/json.ts';
import { databaseReasons } from '../../metadata-db/reasons.ts';
import { connectionReasons } from '../../net/reasons.ts';
import type { BucketLocation } from '../../storage/location.ts';

export const jobEnv = {
  /** A `JobRequest`, as JSON. */
  request: 'PLENUM_ORDER',
  uri: 'PLENUM_DATABASE_URI',
  directUri: 'PLENUM_DIRECT_DATABASE_URI',
  /** libpq's variable. It keeps the password out of the URI, which appears in command lines. */
  password: 'PGPASSWORD',
  fernetKey: 'PLENUM_FERNET_KEY',
} as const;

export const jobPaths = {
  /** Holds a folder for each Secret that the request's bucket refers to. */
  secrets: '/etc/plenum/secrets',
  /** A volume through which the pod's two containers pass the dump. */
  work: '/work',
  databaseCa: '/etc/plenum/database/ca.crt',
} as const;

export const dumpFile = 'database.dump';

export interface CheckRequest {
  verb: 'check';
  hasCa: boolean;
}

export interface UploadRequest {
  verb: 'upload';
  bucket: BucketLocation;
  cluster: { namespace: string; name: string; uid: string };
  airflowVersion: string;
  cause: string;
  keep: number;
}

export interface FetchRequest {
  verb: 'fetch';
  bucket: BucketLocation;
  /** The newest if absent. */
  backup?: string | undefined;
  /** What the database will record as its origin. */
  origin: string;
  fernetKey: { namespace: string; name: string; key: string };
}

export type JobRequest = CheckRequest | UploadRequest | FetchRequest;

// A container that succeeds leaves its report as JSON in its termination message; one that fails, `Reason: message`.

export interface CheckReport {
  /** Whether the connection goes through a pooler such as PgBouncer. */
  pooled: boolean;
}

export interface UploadReport {
  backup: BackupSummary;
  location: string;
  newest: BackupSummary[];
  /** Why old backups could not be listed or removed. The new one is complete regardless. */
  pruneFailure?: string;
}

/** The reasons that only the database Jobs give. */
export const databaseJobReasons = defineFaultReasons({
  DatabaseInUse: {
    meaning: "At the first start: another Airflow's scheduler has used the database in the last minute",
    remedy: 'Stop that Airflow',
    transient: true,
  },
  WrongFernetKey: {
    meaning:
      "At the first start: the fernet key decrypts none of the database's connections and variables. In a restore: it is not the backup's",
    remedy: 'Add the right key to its Secret',
  },
  DirectConnectionNeeded: {
    meaning:
      'The database is [behind a pooler](database.md#pgbouncer), so it can be neither backed up nor restored',
    remedy: 'Set `directSecretRef`',
  },
  DatabaseNotEmpty: {
    meaning: 'The database has tables, and a restore overwrites nothing',
    remedy: 'Use an empty database, or a cluster name with no retained volume',
  },
  BackupNotFound: {
    meaning: 'The folder has no such backup, or has those of several clusters and none is named',
    remedy: 'Correct `restoreFrom`',
  },
  BackupDamaged: {
    meaning: "A part of the backup is missing or unreadable, or doesn't match its checksum",
    remedy: 'Restore another backup',
  },
  BackupTooNew: {
    meaning: 'A later release of Plenum wrote the backup',
    remedy: 'Upgrade Plenum',
  },
});

/** Every reason for which a check can fail. The operator has parsed the URI before it starts one. */
export const checkReasons = {
  ...connectionReasons,
  DatabaseNotFound: databaseReasons.DatabaseNotFound,
  DatabaseUnavailable: databaseReasons.DatabaseUnavailable,
  DatabaseInUse: databaseJobReasons.DatabaseInUse,
  WrongFernetKey: databaseJobReasons.WrongFernetKey,
};

/** A failed container's termination message. Users read it too, in the status of a backup or a restore. */
export function formatFailure(error: unknown): string {
  return `${isFault(error) ? error.reason.name : 'JobFailed'}: ${messageOf(error)}`;
}

/** The fault in a failed check's termination message. Undefined if it crashed instead. */
export function parseCheckFailure(terminationMessage: string): Fault | undefined {
  const [, name = '', message = ''] = /^(\w+): (.*)/s.exec(terminationMessage) ?? [];
  const reason = own<FaultReason>(checkReasons, name);
  return reason && new Fault(reason, message);
}
