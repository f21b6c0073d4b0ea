import type { SourceStatus } from '../protocol.ts';
import { candidateOf, liveEntry, type History } from './history.ts';

type HistoryStatus = Pick<SourceStatus, 'parsed' | 'history' | 'candidate' | 'rolledBackFrom'>;

export function historyStatus(history: History): HistoryStatus {
  const { entries, parsed, check, rolledBack } = history;
  const [live, candidate] = [liveEntry(history), candidateOf(history)];
  return {
    parsed,
    history: entries.map(({ number, revision, arrivedAt, verdict, dagCount, liveAt }) => ({
      number,
      revision,
      arrivedAt,
      // A rollback ends the check.
      verdict: rolledBack && !liveAt && verdict !== 'Held' ? 'Superseded' : verdict,
      dagCount,
      liveAt,
      live: number === live.number || undefined,
    })),
    candidate: candidate &&
      check && {
        revision: candidate.revision,
        version: candidate.version,
        verdict: candidate.verdict,
        checkId: check.id,
        environment: check.environment,
        problems: check.problems,
        problemCount: check.problemCount,
      },
    rolledBackFrom: rolledBack ? entries[0].revision : undefined,
  };
}
