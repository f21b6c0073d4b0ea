import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { pack, type Pack } from 'tar-stream';
import { foldersOf } from '../../dag-files/listing-checks.ts';
import type { SnapshotManifest } from './snapshot.ts';

/** Writes a snapshot as tar.gz. `chunks` holds the files' contents in the manifest's order. */
export async function writeArchive(
  path: string,
  manifest: SnapshotManifest,
  chunks: AsyncIterator<Buffer, void>,
  mtime: Date,
): Promise<void> {
  const tar = pack();
  addEntries(tar, manifest, chunks, mtime).catch((error: Error) => tar.destroy(error));
  // The archive only crosses the cluster's network, so speed counts for more than size.
  const gzip = createGzip({ level: 1, chunkSize: 2 ** 16 });
  await pipeline(tar as AsyncIterable<Buffer>, gzip, createWriteStream(path));
}

async function addEntries(
  tar: Pack,
  { files, links }: SnapshotManifest,
  chunks: AsyncIterator<Buffer, void>,
  mtime: Date,
) {
  const add = (header: Parameters<Pack['entry']>[0]) =>
    new Promise<void>((resolve, reject) => {
      tar.entry({ ...header, mtime }, (error) => (error ? reject(error) : resolve())).on('error', reject);
    });

  for (const folder of foldersOf([...files, ...links])) await add({ name: `${folder}/`, type: 'directory' });
  for (const { path, size, executable } of files) {
    const entry = tar.entry({ name: path, size, mode: executable ? 0o755 : 0o644, mtime });
    await pipeline(take(chunks, size), entry as unknown as NodeJS.WritableStream);
  }
  // Links come last, so that nothing is unpacked through one.
  for (const { path, target } of links)
    await add({ name: path, type: 'symlink', linkname: target, mode: 0o777 });
  tar.finalize();
}

async function* take(chunks: AsyncIterator<Buffer, void>, bytes: number): AsyncGenerator<Buffer> {
  for (let left = bytes; left > 0;) {
    const next = await chunks.next();
    if (next.done) return;
    left -= next.value.length;
    yield next.value;
  }
}
