import { createHash } from 'node:crypto';
import { dagFolderLink, type SourceLink } from '../../dag-files/listing-checks.ts';

export interface FileEntry {
  path: string;
  /** SHA-256, in hex. */
  digest: string;
  size: number;
  executable: boolean;
}

/** Stored as JSON, so this shape is part of the store's format. Folders follow from the paths. */
export interface SnapshotManifest {
  files: FileEntry[];
  links: SourceLink[];
}

export interface Snapshot extends SnapshotManifest {
  version: string;
}

/** Undefined if the snapshot's root is the DAG folder. */
export function dagFolderOf({ links }: SnapshotManifest): string | undefined {
  return links.find(({ path }) => path === dagFolderLink)?.target;
}

export const versionPattern = /^[0-9a-f]{64}$/;

/** The version is a digest of the content alone, so equal files have the same one from any source and in any release. */
export function toSnapshot(manifest: SnapshotManifest): Snapshot {
  const files = manifest.files.toSorted(byPath);
  const links = manifest.links.toSorted(byPath);
  const hash = createHash('sha256');
  for (const { path, executable, digest } of files)
    hash.update(`${executable ? 'x' : 'f'}\0${path}\0${digest}\0`);
  for (const { path, target } of links) hash.update(`l\0${path}\0${target}\0`);
  return { version: hash.digest('hex'), files, links };
}

const byPath = (a: { path: string }, b: { path: string }) => (a.path < b.path ? -1 : 1);
