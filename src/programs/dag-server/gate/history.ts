// A source's revisions, and which is live. Each function returns a new history, and the store saves it.
import { randomUUID } from 'node:crypto';
import type { CandidateStatus, Findings, RevisionRequest, Verdict } from '../../../api/airflow/gate.ts';
import { quote } from '../../../dag-files/quote.ts';

/** What a source held when it was read. */
export interface Arrival {
  version: string;
  revision: string;
  /** A digest of the settings by which the source was read. */
  origin: string;
}

export interface Entry {
  number: number;
  version: string;
  revision: string;
  /** Earlier commits with the same files. */
  aliases: string[];
  arrivedAt: string;
  verdict: Verdict;
  dagCount?: number | undefined;
  liveAt?: string | undefined;
  /** The number of the entry that a rollback from this one returns to. */
  replaced?: number | undefined;
}

/** Stored as JSON, so this shape is part of the store's format. */
export interface History {
  /** The newest first. That one is what the source holds. */
  entries: [Entry, ...Entry[]];
  /** The numbers of the entries that went live, the latest first, and one for each version. */
  lived: [number, ...number[]];
  origin: string;
  /** Whether Airflow has parsed every file of the live entry. */
  parsed: boolean;
  /** The newest entry's latest check. */
  check?: (Findings & { id: string; environment?: string }) | undefined;
  /** A rollback keeps the newest entry from going live. */
  rolledBack?: boolean | undefined;
  /** The last request that was carried out. */
  requestId?: string | undefined;
}

export const keptLive = 20;
const keptNewest = 10;
const keptAliases = 50;

export class Refusal extends Error {}

export function liveEntry({ entries, lived }: History): Entry {
  return entries.find(({ number }) => number === lived[0]) ?? entries[0];
}

export type Candidate = Entry & { verdict: CandidateStatus['verdict'] };

/** The newest entry, if it waits to go live. */
export function candidateOf({ entries: [newest], rolledBack }: History): Candidate | undefined {
  return newest.liveAt || rolledBack ? undefined : (newest as Candidate);
}

/** The versions whose snapshots must stay. */
export function keptVersions({ entries, lived }: History, liveCount: number): string[] {
  const numbers = [entries[0].number, ...lived.slice(0, liveCount)];
  return entries.filter(({ number }) => numbers.includes(number)).map(({ version }) => version);
}

/** The versions that were held or superseded, and so never reached Airflow. */
export function rejectedVersions({ entries }: History): string[] {
  const lived = new Set(entries.filter(({ liveAt }) => liveAt).map(({ version }) => version));
  return entries.map(({ version }) => version).filter((version) => !lived.has(version));
}

export function arrive(history: History | undefined, arrival: Arrival, gated: boolean, now: string): History {
  const { version, revision, origin } = arrival;
  const entry: Entry = { number: 1, version, revision, aliases: [], arrivedAt: now, verdict: 'Checking' };
  if (!history)
    return { entries: [{ ...entry, verdict: 'Unchecked', liveAt: now }], lived: [1], origin, parsed: false };

  const isNew = history.entries[0].version !== version;
  const next = { ...(isNew ? append(history, entry) : rename(history, revision)), origin };
  const needsNoCheck = !gated || version === liveEntry(next).version;
  return needsNoCheck && candidateOf(next) ? release(next, 'Unchecked', now) : next;
}

function append(history: History, entry: Entry): History {
  const [last, ...older] = history.entries;
  const hasVerdict = last.liveAt !== undefined || last.verdict === 'Held';
  const rest = [hasVerdict ? last : { ...last, verdict: 'Superseded' as const }, ...older].filter(
    ({ number }, index) => index + 1 < keptNewest || history.lived.includes(number),
  );
  const entries: History['entries'] = [{ ...entry, number: last.number + 1 }, ...rest];
  return { ...history, entries, check: { id: randomUUID() }, rolledBack: undefined };
}

/** A commit that changes no file of the snapshot. */
function rename(history: History, revision: string): History {
  const [newest] = history.entries;
  if (newest.revision === revision) return history;
  // The first is the commit that changed the files, so it always stays.
  const [first, ...later] = [...newest.aliases, newest.revision];
  return recheck(withEntry(history, { ...newest, revision, aliases: [first, ...later.slice(-keptAliases)] }));
}

export function recheck(history: History): History {
  const candidate = candidateOf(history);
  if (candidate?.verdict !== 'Held') return history;
  return { ...withEntry(history, { ...candidate, verdict: 'Checking' }), check: { id: randomUUID() } };
}

export interface Judgement extends Findings {
  id: string;
  environment: string;
  dagCount: number | undefined;
  /** It was checked with packages that Airflow doesn't have yet. */
  newPackages: boolean;
}

/** A judgement that is no longer awaited changes nothing. */
export function judge(
  history: History,
  { dagCount, newPackages, ...check }: Judgement,
  now: string,
): History {
  const candidate = candidateOf(history);
  if (candidate?.verdict !== 'Checking' || history.check?.id !== check.id) return history;
  const verdict = check.problemCount ? 'Held' : 'Passed';
  const judged = { ...withEntry(history, { ...candidate, verdict, dagCount }), check };
  return verdict === 'Held' || newPackages ? judged : release(judged, verdict, now);
}

/** Moves on from a check whose circumstances have changed: a held candidate is checked again, and a passed one goes live. */
export function resume(history: History, checkId: string, now: string): History {
  if (history.check?.id !== checkId) return history;
  return candidateOf(history)?.verdict === 'Passed' ? release(history, 'Passed', now) : recheck(history);
}

export function markParsed(history: History, version: string, dagCount: number): History {
  const live = liveEntry(history);
  return live.version === version ? { ...withEntry(history, { ...live, dagCount }), parsed: true } : history;
}

/** Throws a `Refusal` if it can't be done. */
export function carryOut(history: History, request: RevisionRequest, now: string): History {
  if (history.requestId === request.id) return history;
  const [newest] = history.entries;
  if (newest.number !== request.newest)
    throw new Refusal(
      `The source has changed meanwhile, to ${newest.revision}. Look at the history, and ask again.`,
    );
  const act = request.action === 'promote' ? promote : rollBack;
  return { ...act(history, request, now), requestId: request.id };
}

function promote(history: History, { revision: wanted }: RevisionRequest, now: string): History {
  const [newest] = history.entries;
  if (wanted && !matches(history, wanted).includes(newest))
    throw new Refusal(`Only what the source holds now can be promoted, which is ${newest.revision}.`);
  if (newest === liveEntry(history)) throw new Refusal(`Nothing is held: ${newest.revision} is live.`);
  return release(history, newest.liveAt ? newest.verdict : 'Promoted', now);
}

function rollBack(history: History, { revision, entry }: RevisionRequest, now: string): History {
  const target =
    history.entries.find(({ number }) => number === entry) ??
    (revision ? findEntry(history, revision, liveEntry(history)) : previousEntry(history));
  if (!target) throw new Refusal(`No revision from before ${liveEntry(history).revision} is kept.`);
  if (!target.liveAt)
    throw new Refusal(`${target.revision} was never live, so there is no going back to it.`);
  const [newest] = history.entries;
  if (!newest.liveAt || target.version !== newest.version)
    return { ...makeLive(history, target, now), rolledBack: true };
  const released = release(history, newest.verdict, now);
  // The newest stands in for an older entry with the same files, so the next rollback goes on from that one.
  return target === newest
    ? released
    : withEntry(released, { ...released.entries[0], replaced: target.replaced });
}

/** Not simply the one that was live last: a second rollback must not return to what the first one left. */
export function previousEntry(history: History): Entry | undefined {
  const { replaced } = liveEntry(history);
  return history.entries.find(({ number }) => number === replaced);
}

/**
 * One commit can have several entries, as after a change of `include`. This prefers the newest that was live, and one
 * with other files than the one that a rollback is `leaving`.
 */
export function findEntry(history: History, wanted: string, leaving?: Entry): Entry {
  const found = matches(history, wanted);
  const lived = found.filter(({ liveAt }) => liveAt);
  return lived.find(({ version }) => version !== leaving?.version) ?? lived[0] ?? found[0];
}

/** By the beginning of a commit or digest. */
function matches({ entries }: History, wanted: string): [Entry, ...Entry[]] {
  const namesOf = ({ revision, aliases, version }: Entry) =>
    [revision, version, ...aliases].filter((name) => name.startsWith(wanted.toLowerCase()));
  const [first, ...others] = entries.filter((entry) => namesOf(entry).length > 0);
  if (!first) throw new Refusal(`The history has no revision ${quote(wanted)}.`);
  const isSame = (other: Entry) =>
    other.version === first.version || namesOf(other).some((name) => namesOf(first).includes(name));
  if (!others.every(isSame))
    throw new Refusal(`Several revisions begin with ${quote(wanted)}. Give more of it.`);
  return [first, ...others];
}

/** Makes the newest entry live. */
function release(history: History, verdict: Verdict, now: string): History {
  const [newest, live] = [history.entries[0], liveEntry(history)];
  const relation =
    newest.version === live.version
      ? { replaced: live.replaced, dagCount: live.dagCount }
      : { replaced: live.number };
  return {
    ...makeLive(history, { ...newest, ...relation, verdict }, now),
    check: undefined,
    rolledBack: undefined,
  };
}

function makeLive(history: History, entry: Entry, now: string): History {
  const others = history.lived.filter((number) =>
    history.entries.some((each) => each.number === number && each.version !== entry.version),
  );
  return {
    ...withEntry(history, { ...entry, liveAt: now }),
    lived: [entry.number, ...others.slice(0, keptLive - 1)],
    parsed: history.parsed && entry.version === liveEntry(history).version,
  };
}

function withEntry(history: History, entry: Entry): History {
  const entries = history.entries.map((each) => (each.number === entry.number ? entry : each));
  return { ...history, entries: entries as History['entries'] };
}
