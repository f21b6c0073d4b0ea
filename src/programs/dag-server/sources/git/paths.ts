// Paths in a repository, of which the empty one is its root. Nothing here resolves `..`, so later checks still see it.

export const below = (folder: string, path: string): string =>
  folder && path ? `${folder}/${path}` : folder + path;

export const contains = (folder: string, path: string): boolean =>
  folder === '' || path === folder || path.startsWith(`${folder}/`);

/** `path` as seen from a folder that contains it. */
export const seenFrom = (folder: string, path: string): string =>
  folder ? path.slice(folder.length + 1) : path;

/** Without repeats, and without those that lie in another. */
export function outermost(folders: string[]): string[] {
  const distinct = [...new Set(folders)];
  return distinct.filter((folder) => !distinct.some((other) => other !== folder && contains(other, folder)));
}
