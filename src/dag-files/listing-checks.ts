// What a source must satisfy before any of it is stored: a snapshot unpacks inside its own folder, and fits.
import { Fault } from '../fault.ts';
import { formatBytes } from './format-bytes.ts';
import { quote } from './quote.ts';
import { dagFileReasons } from './reasons.ts';

export interface SourceLink {
  path: string;
  target: string;
}

/**
 * In a snapshot that holds more than the DAG folder, a top-level link of this name points to that folder. It counts
 * in the version like any entry. python/plenum_airflow/bundle/snapshots.py reads it.
 */
export const dagFolderLink = '.plenum-dag-folder';

interface Entries {
  files: { path: string; size: number }[];
  links: SourceLink[];
}

/** Listings are held in memory, which this bounds. */
export const maxFiles = 100_000;
const maxNameBytes = 255;
const maxPathBytes = 2048;
const maxLinkHops = 40;

export function checkListing({ files, links }: Entries, maxBytes: number): void {
  const entries = [...files, ...links];
  checkCount(entries.length);
  checkSize(files, maxBytes);

  const taken = foldersOf(entries);
  for (const { path } of entries) {
    checkPath(path);
    if (taken.has(path))
      throw new Fault(
        dagFileReasons.UnsafePath,
        `The path ${quote(path)} names two things at once. Rename or remove one.`,
      );
    taken.add(path);
  }

  const targets = new Map(links.map(({ path, target }) => [path, target]));
  for (const link of links)
    if (!staysInside(link, targets))
      throw new Fault(
        dagFileReasons.UnsafePath,
        `The link ${quote(link.path)} leads to ${quote(link.target)}, which is not inside the DAG folder. Replace it with the file, remove it, or name the target's folder in include.`,
      );
}

export function checkCount(count: number): void {
  if (count > maxFiles)
    throw new Fault(
      dagFileReasons.SourceTooLarge,
      `The source holds more than ${maxFiles} files. Set subPath to the folder with the DAGs, or remove files.`,
    );
}

/** Every folder above these entries, parents first. */
export function foldersOf(entries: { path: string }[]): Set<string> {
  const folders = new Set<string>();
  for (const { path } of entries)
    for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1))
      folders.add(path.slice(0, end));
  return folders;
}

function checkSize(files: Entries['files'], maxBytes: number): void {
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (total <= maxBytes) return;
  const largest = files.reduce((a, b) => (b.size > a.size ? b : a));
  throw new Fault(
    dagFileReasons.SourceTooLarge,
    `The source holds ${formatBytes(total)}, more than maxSize (${formatBytes(maxBytes)}). The largest file is ${quote(largest.path)} (${formatBytes(largest.size)}). Remove files, narrow subPath, or raise maxSize.`,
  );
}

function checkPath(path: string): void {
  const names = path.split('/');
  if (names.some((name) => name === '' || name === '.' || name === '..'))
    throw new Fault(
      dagFileReasons.UnsafePath,
      `The path ${quote(path)} could lead outside the DAG folder: no part of it may be empty, "." or "..". Rename or remove it.`,
    );
  const tooLong =
    Buffer.byteLength(path) > maxPathBytes || names.some((name) => Buffer.byteLength(name) > maxNameBytes);
  if (tooLong || !isText(path))
    throw new Fault(
      dagFileReasons.UnsafePath,
      `The path ${quote(path)} can't be a file's name: it must be UTF-8, of at most ${maxNameBytes} bytes a part and ${maxPathBytes} in all. Rename or remove it.`,
    );
}

// Bytes that aren't UTF-8 have already been decoded to U+FFFD.
const isText = (name: string) => !name.includes('\0') && !/[\ufffd\p{Surrogate}]/u.test(name);

/** Follows a link as the kernel would: `..` after another link is relative to that link's target. */
function staysInside(link: SourceLink, targets: Map<string, string>): boolean {
  const here: string[] = [];
  const ahead = link.path.split('/');
  let hops = 0;
  for (let name; (name = ahead.shift()) !== undefined;) {
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (here.pop() === undefined) return false;
      continue;
    }
    const target = targets.get([...here, name].join('/'));
    if (target === undefined) here.push(name);
    else if (target === '' || target.startsWith('/') || !isText(target) || ++hops > maxLinkHops) return false;
    else ahead.unshift(...target.split('/'));
  }
  return true;
}
