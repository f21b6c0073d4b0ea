// These scripts run in the PostgreSQL image, because only that has pg_dump. The password is in PGPASSWORD, never in the URI.
import { dumpFile, jobEnv } from '../../programs/database-job/protocol.ts';

export const scriptEnv = { work: 'PLENUM_WORK', origin: 'PLENUM_ORIGIN' } as const;

const uri = `"$${jobEnv.uri}"`;
const work = `"$${scriptEnv.work}"`;

/** A status shows only a log's last line, and PostgreSQL's errors have several. */
const fail = (reason: string): string =>
  String.raw`{ echo "${reason}: $(head -c 900 ${work}/errors | tr '\n' ' ')"; exit 1; }`;

export const dumpScript = `pg_dump --dbname ${uri} --format custom --compress zstd --no-owner --no-privileges \\
  --lock-wait-timeout 10min --file ${work}/${dumpFile} 2>${work}/errors || ${fail('DumpFailed')}`;

const recordOrigin = `CREATE SCHEMA IF NOT EXISTS plenum;
CREATE TABLE IF NOT EXISTS plenum.restored (origin text NOT NULL, restored_at timestamptz NOT NULL);
INSERT INTO plenum.restored VALUES (:'origin', now());`;

/**
 * The dump and the record of its origin are one transaction. Its COMMIT is sent only after pg_restore has succeeded,
 * whereas `psql --single-transaction` would commit a partial dump. Servers before 17 have no transaction_timeout.
 */
export const loadScript = `[ -e ${work}/${dumpFile} ] || exit 0
{
  echo 'BEGIN; SET client_min_messages = error;'
  pg_restore --no-owner --no-privileges --no-comments --no-tablespaces --no-publications --no-subscriptions \\
    --file - ${work}/${dumpFile} 2>>${work}/errors && cat <<'SQL'
${recordOrigin}
SET client_min_messages = error;
ANALYZE;
COMMIT;
\\echo committed
SQL
} | sed '1,40{/^SET transaction_timeout/d}' |
  psql --dbname ${uri} --no-psqlrc --quiet --output /dev/null --set ON_ERROR_STOP=1 --set VERBOSITY=terse \\
    --set origin="$${scriptEnv.origin}" 2>>${work}/errors | grep -x committed || ${fail('RestoreFailed')}`;
