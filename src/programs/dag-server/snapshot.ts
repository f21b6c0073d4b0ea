import { createHash } from 'node:crypto';

export interface FileEntry {
  path: string;
  /** SHA-256, in hex. */
  digest: string;
  size: number;
  executable: boolean;
}

export interface LinkEntry {
  path: string;
  target: string;
}

/** Stored as JSON, so this shape is part of the store's format. Folders follow from the paths. */
export interface Manifest {
  files: FileEntry[];
  links: LinkEntry[];
}

export interface Snapshot extends Manifest {
  version: string;
}

/**
 * A snapshot that holds more than the DAG folder has a link of this name at its top, which leads there. Being one of
 * its entries, it counts in the version. python/plenum_airflow/bundle/snapshots.py reads it.
 */
export const dagFolderLink = '.plenum-dag-folder';

export const versionPattern = /^[0-9a-f]{64}$/;

/** Names a set of files by its content alone: equal files have one version, from any source and in any release. */
export function toSnapshot(manifest: Manifest): Snapshot {
  const files = manifest.files.toSorted(byPath);
  const links = manifest.links.toSorted(byPath);
  const hash = createHash('sha256');
  for (const { path, executable, digest } of files)
    hash.update(`${executable ? 'x' : 'f'}\0${path}\0${digest}\0`);
  for (const { path, target } of links) hash.update(`l\0${path}\0${target}\0`);
  return { version: hash.digest('hex'), files, links };
}

const byPath = (a: { path: string }, b: { path: string }) => (a.path < b.path ? -1 : 1);
