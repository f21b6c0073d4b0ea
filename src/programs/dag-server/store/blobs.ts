// Contents by digest, each kept once and in chunks. They move in small batches, which bounds memory.
import { open } from 'node:fs/promises';
import type { Queryable } from './database.ts';

export interface BlobRef {
  digest: string;
  size: number;
}

interface Chunk extends BlobRef {
  position: number;
}

/** Part of the store's format: a blob's size says which chunks it has. */
const chunkBytes = 2 ** 18;
const batchBytes = 2 ** 20;
const batchChunks = 500;

/** Those of these blobs that the store lacks, each once. */
export async function missingBlobs(db: Queryable, blobs: BlobRef[]): Promise<BlobRef[]> {
  const byDigest = new Map(blobs.map((blob) => [blob.digest, blob]));
  const stored = await db.query<{ digest: string }>('SELECT digest FROM plenum.blob WHERE digest = ANY($1)', [
    [...byDigest.keys()],
  ]);
  for (const { digest } of stored) byDigest.delete(digest);
  return [...byDigest.values()];
}

/** Copies files from disk into the store. Call it in a write transaction, with blobs that are missing. */
export async function insertBlobs(
  db: Queryable,
  blobs: BlobRef[],
  pathOf: (digest: string) => string,
): Promise<void> {
  await db.query('INSERT INTO plenum.blob SELECT * FROM unnest($1::text[], $2::bigint[])', [
    blobs.map((blob) => blob.digest),
    blobs.map((blob) => blob.size),
  ]);
  for (const batch of batches(blobs)) {
    // A parameter each, since pg sends a Buffer as it is but an array of them as hex.
    const rows = batch.map((_, row) => `($${3 * row + 1}, $${3 * row + 2}, $${3 * row + 3})`);
    const values: unknown[] = [];
    for (const chunk of batch)
      values.push(chunk.digest, chunk.position, await readChunk(pathOf(chunk.digest), chunk));
    await db.query(`INSERT INTO plenum.chunk VALUES ${rows.join(', ')}`, values);
  }
}

/** Yields the chunks of these blobs in order. No chunk spans two blobs. */
export async function* readBlobs(db: Queryable, blobs: BlobRef[]): AsyncGenerator<Buffer, void> {
  for (const batch of batches(blobs)) {
    const rows = await db.query<{ data: Buffer }>(
      `SELECT data FROM unnest($1::text[], $2::integer[]) WITH ORDINALITY AS wanted (digest, position, turn)
       JOIN plenum.chunk USING (digest, position) ORDER BY turn`,
      [batch.map((chunk) => chunk.digest), batch.map((chunk) => chunk.position)],
    );
    if (rows.length !== batch.length) throw new Error('A blob was dropped from the store while it was read');
    for (const { data } of rows) yield data;
  }
}

/** Call it in a write transaction. */
export async function dropUnusedBlobs(db: Queryable): Promise<void> {
  await db.query(`DELETE FROM plenum.blob WHERE digest IN (
    SELECT digest FROM plenum.blob
    EXCEPT SELECT unnest(digests) FROM plenum.snapshot
    EXCEPT SELECT digest FROM plenum.bytecode)`);
}

function* batches(blobs: BlobRef[]): Generator<Chunk[]> {
  let [batch, bytes]: [Chunk[], number] = [[], 0];
  for (const { digest, size } of blobs)
    for (let offset = 0; offset < size; offset += chunkBytes) {
      const chunk = { digest, position: offset / chunkBytes, size: Math.min(chunkBytes, size - offset) };
      bytes += chunk.size;
      if (batch.push(chunk) < batchChunks && bytes < batchBytes) continue;
      yield batch;
      [batch, bytes] = [[], 0];
    }
  if (batch.length > 0) yield batch;
}

async function readChunk(path: string, { position, size }: Chunk): Promise<Buffer> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(size), 0, size, position * chunkBytes);
    if (bytesRead !== size) throw new Error(`${path} is shorter than it was`);
    return buffer;
  } finally {
    await file.close();
  }
}
