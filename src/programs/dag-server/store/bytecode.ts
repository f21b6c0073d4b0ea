import { dropUnusedBlobs, insertBlobs, missingBlobs, type BlobRef } from './blobs.ts';
import type { Database, Queryable } from './database.ts';

/** One for the image in use, and one for the image before it, whose pods run on during a rollout. */
const keptKeys = 2;

export function putBytecode(database: Database, key: string, blob: BlobRef, path: string): Promise<void> {
  return database.write(async (db) => {
    await insertBlobs(db, await missingBlobs(db, [blob]), () => path);
    await db.query(
      `INSERT INTO plenum.bytecode VALUES ($1, $2, clock_timestamp())
       ON CONFLICT (key) DO UPDATE SET digest = $2, stored_at = excluded.stored_at`,
      [key, blob.digest],
    );
    await db.query(
      'DELETE FROM plenum.bytecode WHERE key IN (SELECT key FROM plenum.bytecode ORDER BY stored_at DESC OFFSET $1)',
      [keptKeys],
    );
    await dropUnusedBlobs(db);
  });
}

export async function findBytecode(db: Queryable, key: string): Promise<BlobRef | undefined> {
  const [blob] = await db.query<BlobRef>(
    'SELECT digest, size::integer FROM plenum.bytecode JOIN plenum.blob USING (digest) WHERE key = $1',
    [key],
  );
  return blob;
}
