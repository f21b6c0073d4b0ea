import { describe, expect, test } from 'vitest';
import {
  arrive,
  candidateOf,
  carryOut,
  findEntry,
  judge,
  keptLive,
  keptVersions,
  liveEntry,
  markParsed,
  recheck,
  Refusal,
  resume,
  type History,
} from './history.ts';
import { historyStatus } from './status.ts';

const now = '2030-01-02T03:04:05Z';

function push(
  history: History | undefined,
  version: string,
  { revision = `commit-${version}`, gated = true } = {},
) {
  return arrive(history, { version, revision, origin: 'origin' }, gated, now);
}

function check(history: History, { id = history.check!.id, problemCount = 0, newPackages = false } = {}) {
  return judge(history, { id, problemCount, newPackages, environment: 'image', dagCount: 1 }, now);
}

/** Each passes its check and goes live in turn. */
const deployed = (first: string, ...later: string[]) =>
  later.reduce((history, version) => check(push(history, version)), push(undefined, first));
const held = (history: History, version: string) => check(push(history, version), { problemCount: 1 });

let requests = 0;
const ask = (action: 'promote' | 'rollback') => (history: History, revision?: string, entry?: number) =>
  carryOut(
    history,
    { id: `${++requests}`, action, source: 'dags', revision, entry, newest: history.entries[0].number },
    now,
  );
const [promote, rollBack] = [ask('promote'), ask('rollback')];

const live = (history: History) => liveEntry(history).version;
const verdicts = (history: History) => historyStatus(history).history!.map(({ verdict }) => verdict);

describe('arrivals and checks', () => {
  test('the first goes live, and the next only once it has passed', () => {
    const checking = push(deployed('a'), 'b');
    expect([live(checking), verdicts(checking)]).toEqual(['a', ['Checking', 'Unchecked']]);
    const passed = check(checking);
    expect([live(passed), verdicts(passed)]).toEqual(['b', ['Passed', 'Unchecked']]);
    expect(candidateOf(passed)).toBeUndefined();
  });

  test('a hold keeps the live one, and its verdict outlasts the mended commit', () => {
    const history = held(deployed('a'), 'b');
    expect(live(history)).toBe('a');
    expect(historyStatus(history).candidate).toMatchObject({
      verdict: 'Held',
      problemCount: 1,
      environment: 'image',
    });
    expect(verdicts(check(push(history, 'c')))).toEqual(['Passed', 'Held', 'Unchecked']);
  });

  test('a newer commit supersedes one in its check, whose judgement then changes nothing', () => {
    const older = push(deployed('a'), 'b');
    const newer = push(older, 'c');
    expect(verdicts(newer)).toEqual(['Checking', 'Superseded', 'Unchecked']);
    expect(check(newer, { id: older.check!.id })).toBe(newer);
  });

  test('a check is judged once, and a recheck has a new id', () => {
    const history = held(deployed('a'), 'b');
    expect(check(history)).toBe(history);
    const again = recheck(history);
    expect(check(again, { id: history.check!.id })).toBe(again);
    expect(live(check(again))).toBe('b');
  });

  test('a new commit with the same files renames the entry, and both commits find it', () => {
    const history = push(deployed('a', 'b'), 'b', { revision: 'readme' });
    expect(verdicts(history)).toEqual(['Passed', 'Unchecked']);
    expect(liveEntry(history).revision).toBe('readme');
    expect(findEntry(history, 'commit-b')).toBe(findEntry(history, 'README'));
  });

  test('a new commit with the same files goes on with a check, and repeats one that failed', () => {
    const checking = push(deployed('a'), 'b');
    expect(push(checking, 'b', { revision: 'readme' }).check).toEqual(checking.check);
    const history = held(deployed('a'), 'b');
    expect(push(history, 'b')).toEqual(history);
    expect(verdicts(push(history, 'b', { revision: 'readme' }))).toEqual(['Checking', 'Unchecked']);
  });

  test('a revert to the live files needs no check or parse, and is no step for a rollback', () => {
    const history = push(held(markParsed(deployed('a', 'b'), 'b', 7), 'c'), 'b', { revision: 'revert' });
    expect(liveEntry(history)).toMatchObject({ revision: 'revert', verdict: 'Unchecked', dagCount: 7 });
    expect(historyStatus(history)).toMatchObject({ parsed: true, candidate: undefined });
    expect(live(rollBack(history))).toBe('a');
  });

  test('turning the gate off releases a hold, but ends no rollback', () => {
    expect(live(push(held(deployed('a'), 'b'), 'b', { gated: false }))).toBe('b');
    expect(live(push(rollBack(deployed('a', 'b')), 'b', { gated: false }))).toBe('a');
  });

  test('a pass with new packages waits to be resumed, by the id of its check', () => {
    const waiting = check(push(deployed('a'), 'b'), { newPackages: true });
    expect([live(waiting), candidateOf(waiting)?.verdict]).toEqual(['a', 'Passed']);
    expect(resume(waiting, 'other', now)).toBe(waiting);
    expect(live(resume(waiting, waiting.check!.id, now))).toBe('b');
  });

  test('only the live version counts as parsed, until another goes live', () => {
    const history = deployed('a', 'b');
    expect(markParsed(history, 'a', 1).parsed).toBe(false);
    const parsed = markParsed(history, 'b', 1);
    expect([parsed, held(parsed, 'c'), rollBack(parsed)].map((each) => each.parsed)).toEqual([
      true,
      true,
      false,
    ]);
  });
});

describe('promote and rollback', () => {
  test('promote overrides a hold, and ends a rollback', () => {
    const promoted = promote(held(deployed('a'), 'b'), 'commit-b');
    expect([live(promoted), verdicts(promoted)]).toEqual(['b', ['Promoted', 'Unchecked']]);
    const undone = promote(rollBack(deployed('a', 'b')));
    expect(liveEntry(undone)).toMatchObject({ version: 'b', verdict: 'Passed' });
    expect(historyStatus(undone).rolledBackFrom).toBeUndefined();
  });

  test('a second rollback goes further back', () => {
    const once = rollBack(deployed('a', 'b', 'c'));
    expect([live(once), live(rollBack(once))]).toEqual(['b', 'a']);
    expect(historyStatus(rollBack(once)).rolledBackFrom).toBe('commit-c');
  });

  test('rollbacks get past files that were live twice', () => {
    let history = deployed('z', 'a', 'b', 'a');
    expect([1, 2, 3].map(() => live((history = rollBack(history))))).toEqual(['b', 'a', 'z']);
  });

  test('a rollback stays until the files change, and skips what it left from then on', () => {
    const history = push(rollBack(deployed('a', 'b', 'c'), 'commit-a'), 'c', { revision: 'readme' });
    expect([live(history), candidateOf(history)]).toEqual(['a', undefined]);
    const mended = check(push(history, 'd'));
    expect([live(mended), historyStatus(mended).rolledBackFrom]).toEqual(['d', undefined]);
    expect(live(rollBack(mended))).toBe('a');
  });

  test('a rollback ends a check that is under way', () => {
    const history = rollBack(push(deployed('a', 'b'), 'c'));
    expect(verdicts(history)[0]).toBe('Superseded');
    expect(live(check(history))).toBe('a');
  });

  test('a commit with two snapshots, as after a change of include, can still be named', () => {
    const widened = push(deployed('a'), 'wider', { revision: 'commit-a' });
    const promoted = promote(check(widened, { problemCount: 1 }), 'commit-a');
    expect([live(promoted), live(rollBack(promoted, 'commit-a'))]).toEqual(['wider', 'a']);
  });

  test('each snapshot of one commit can be picked by its number', () => {
    const widened = check(push(deployed('a'), 'wider', { revision: 'commit-a' }));
    const history = check(push(widened, 'b'));
    expect([1, 2].map((entry) => live(rollBack(history, 'commit-a', entry)))).toEqual(['a', 'wider']);
  });

  test('a request that is repeated is carried out once', () => {
    const request = { id: 'once', action: 'rollback', source: 'dags', newest: 3 } as const;
    const history = carryOut(deployed('a', 'b', 'c'), request, now);
    expect(carryOut(history, request, now)).toBe(history);
  });

  const stale = { id: 'stale', action: 'promote', source: 'dags', newest: 2 } as const;
  test.each([
    ['Nothing is held: commit-a is live', () => promote(deployed('a'))],
    ['Only what the source holds now', () => promote(held(held(deployed('a'), 'b'), 'c'), 'commit-b')],
    ['No revision from before commit-a', () => rollBack(deployed('a'))],
    ['commit-b was never live', () => rollBack(held(deployed('a'), 'b'), 'commit-b')],
    ['no revision "x"', () => rollBack(deployed('a', 'b'), 'x')],
    ['Several revisions begin with "commit"', () => rollBack(deployed('a', 'b'), 'commit')],
    ['changed meanwhile, to commit-c', () => carryOut(held(held(deployed('a'), 'b'), 'c'), stale, now)],
  ])('a refusal says: %s', (words, act) => {
    expect(act).toThrow(Refusal);
    expect(act).toThrow(words);
  });
});

test('the last 20 that went live are kept, however many are held after them', () => {
  const names = (prefix: string) => Array.from({ length: 30 }, (_, n) => `${prefix}${n + 10}`);
  const history = names('bad').reduce(held, deployed('first', ...names('good')));
  expect(keptVersions(history, keptLive)).toEqual(['bad39', ...names('good').slice(-20).toReversed()]);
  expect(history.entries).toHaveLength(30);
  expect(live(rollBack(history, 'good20'))).toBe('good20');
});
