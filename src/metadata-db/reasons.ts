import { defineFaultReasons } from '../fault.ts';

/** Why the metadata database can't be used, beyond `connectionReasons`. */
export const databaseReasons = defineFaultReasons({
  InvalidDatabaseUri: {
    meaning: 'The URI is malformed, or its TLS settings contradict `caSecretRef`',
    remedy: 'Correct the URI in its Secret',
  },
  DatabaseNotFound: {
    meaning: 'The server has no such database',
    remedy: 'Create it, or correct the URI',
  },
  DatabaseUnavailable: {
    meaning: 'The database is away, or answers with an error such as too many connections',
    remedy: 'Check the database if it lasts',
    transient: true,
  },
});
