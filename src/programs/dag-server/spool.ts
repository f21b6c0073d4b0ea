import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';

export type ByteStream = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Writes content to a file and measures it. It stops once `size` passes `maxBytes`, which the caller must check. */
export async function spool(
  content: ByteStream,
  path: string,
  maxBytes: number,
): Promise<{ digest: string; size: number }> {
  const hash = createHash('sha256');
  let size = 0;
  const file = await open(path, 'w');
  try {
    for await (const piece of content) {
      size += piece.length;
      if (size > maxBytes) break;
      hash.update(piece);
      await file.writeFile(piece);
    }
  } finally {
    await file.close();
  }
  return { digest: hash.digest('hex'), size };
}
