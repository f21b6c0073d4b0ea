import { createReadStream } from 'node:fs';
import type { Database, Queryable } from './database.ts';

/** All and the tasks' part, for the image in use and for the one before it, whose pods run on during a rollout. */
const keptKeys = 4;
const chunkBytes = 2 ** 20;

export interface Bytecode {
  key: string;
  digest: string;
  chunks: number;
}

export function putBytecode(database: Database, key: string, digest: string, path: string): Promise<void> {
  return database.write(async (db) => {
    await db.query('DELETE FROM plenum.cache WHERE key = $1', [key]);
    let position = 0;
    for await (const data of createReadStream(path, { highWaterMark: chunkBytes }))
      await db.query('INSERT INTO plenum.cache VALUES ($1, $2, clock_timestamp(), $3, $4)', [
        key,
        digest,
        position++,
        data,
      ]);
    await db.query(
      `DELETE FROM plenum.cache
       WHERE key IN (SELECT key FROM plenum.cache GROUP BY key ORDER BY max(stored_at) DESC OFFSET $1)`,
      [keptKeys],
    );
  });
}

export async function findBytecode(db: Queryable, key: string): Promise<Bytecode | undefined> {
  const [found] = await db.query<Bytecode>(
    'SELECT key, digest, count(*)::integer AS chunks FROM plenum.cache WHERE key = $1 GROUP BY key, digest',
    [key],
  );
  return found;
}

export async function* readBytecode(
  db: Queryable,
  { key, digest, chunks }: Bytecode,
): AsyncGenerator<Buffer, void> {
  for (let position = 0; position < chunks; position++) {
    const [chunk] = await db.query<{ data: Buffer }>(
      'SELECT data FROM plenum.cache WHERE (key, digest, position) = ($1, $2, $3)',
      [key, digest, position],
    );
    if (!chunk) throw new Error('The bytecode was replaced while it was read');
    yield chunk.data;
  }
}
