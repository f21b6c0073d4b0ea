import { offline, type Clone, type Tip } from './clone.ts';
import type { GitContext } from './command.ts';
import { contains, seenFrom } from './paths.ts';
import { readDeclarations } from './submodules.ts';
import { findEntry, hasObject, listTree, missingBlobs, type TreeContent, type TreeEntry } from './tree.ts';

/** A submodule that holds some of what is wanted. */
export interface Pin {
  path: string;
  commit: string;
  url: string | undefined;
  /** What is wanted of it, from its own root. */
  folders: string[];
}

export interface FolderContent extends Omit<TreeContent, 'submodules'> {
  commit: string;
  pins: Pin[];
}

/** Fetches and lists some folders of one repository, none of which lies in another. Those that it lacks give nothing. */
export async function readFolders(
  clone: Clone,
  online: GitContext,
  tip: Tip,
  folders: string[],
): Promise<FolderContent> {
  const commit = await clone.fetchCommit(online, tip);
  const local = offline(online);
  const contents: TreeContent[] = [];
  for (const folder of folders) {
    const entry = await findEntry(local, commit, folder);
    if (entry?.type === 'commit') contents.push({ files: [], links: [], submodules: [entry] });
    if (entry?.type !== 'tree') continue;
    await clone.fetchBlobs(online, await missingBlobs(local, entry.id));
    contents.push(await listTree(local, entry));
  }

  const submodules = new Map<string, TreeEntry>(
    contents.flatMap((content) => content.submodules).map((entry) => [entry.path, entry]),
  );
  const declarations = submodules.size > 0 ? await readGitmodules(clone, online, commit) : [];
  const pins = [...submodules.values()].flatMap(({ path, id }) => {
    const { url, update } = declarations.find((declared) => declared.path === path) ?? {};
    const inside = folders.filter((folder) => contains(path, folder)).map((folder) => seenFrom(path, folder));
    return update === 'none' ? [] : { path, commit: id, url, folders: inside.length > 0 ? inside : [''] };
  });
  return {
    commit,
    files: contents.flatMap(({ files }) => files),
    links: contents.flatMap(({ links }) => links),
    pins,
  };
}

async function readGitmodules(clone: Clone, online: GitContext, commit: string) {
  const local = offline(online);
  const entry = await findEntry(local, commit, '.gitmodules');
  if (entry?.type !== 'blob') return [];
  if (!(await hasObject(local, entry.id))) await clone.fetchBlobs(online, [entry.id]);
  return readDeclarations(local, entry.id);
}
