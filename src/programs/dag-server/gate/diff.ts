import type { Changes, RevisionDiff } from '../protocol.ts';
import { dagFolderOf } from '../snapshot.ts';
import type { SnapshotStore, StoredSnapshot } from '../store/snapshots.ts';
import { findEntry, liveEntry, previousEntry, Refusal, type Entry, type History } from './history.ts';

/** With no revisions named: from the live one to what the source holds, or if that is the same, from the previous to the live one. */
export async function diffRevisions(
  store: SnapshotStore,
  bundle: string,
  history: History,
  wanted: { from?: string | undefined; to?: string | undefined },
): Promise<RevisionDiff> {
  const [newest, live] = [history.entries[0], liveEntry(history)];
  const to = wanted.to ? findEntry(history, wanted.to) : wanted.from ? live : newest;
  const from = wanted.from ? findEntry(history, wanted.from) : to === live ? previousEntry(history) : live;
  if (!from) throw new Refusal(`No revision from before ${live.revision} is kept.`);

  const snapshotOf = async ({ version, revision }: Entry) => {
    const snapshot = await store.find(bundle, version);
    if (snapshot) return snapshot;
    throw new Refusal(`The files of ${revision} are no longer kept.`);
  };
  const [before, after] = [await snapshotOf(from), await snapshotOf(to)];
  return {
    from: from.revision,
    to: to.revision,
    files: changes(contentByPath(before), contentByPath(after)),
    dags: before.dags && after.dags && changes(contentByDag(before), contentByDag(after)),
  };
}

function contentByPath({ files, links }: StoredSnapshot): Map<string, string> {
  return new Map([
    ...files.map(({ path, digest, executable }) => [path, `${digest} ${executable}`] as const),
    ...links.map(({ path, target }) => [path, `link ${target}`] as const),
  ]);
}

/** A DAG counts as changed if its own file has. */
function contentByDag(snapshot: StoredSnapshot): Map<string, string> {
  const [contents, folder] = [contentByPath(snapshot), dagFolderOf(snapshot)];
  return new Map(
    Object.entries(snapshot.dags ?? {}).flatMap(([file, ids]) =>
      ids.map((id) => [id, `${file} ${contents.get(folder ? `${folder}/${file}` : file)}`] as const),
    ),
  );
}

function changes(before: Map<string, string>, after: Map<string, string>): Changes {
  const names = [...new Set([...before.keys(), ...after.keys()])].toSorted();
  return {
    added: names.filter((name) => !before.has(name)),
    changed: names.filter(
      (name) => before.has(name) && after.has(name) && before.get(name) !== after.get(name),
    ),
    removed: names.filter((name) => !after.has(name)),
  };
}
