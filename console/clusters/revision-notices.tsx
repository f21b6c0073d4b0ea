// Why the newest revision of a DAG source is not the live one.
import type { VNode } from 'preact';
import type { CandidateStatus } from '../../src/api/airflow/gate.ts';
import { counted } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { FileError } from './file-error.tsx';
import { shortRevision } from './health.ts';

export function Candidate({ candidate }: { candidate: CandidateStatus }): VNode {
  const revision = shortRevision(candidate.revision);
  switch (candidate.verdict) {
    case 'Checking':
      return (
        <Notice tone="busy" title={`Checking ${revision}`}>
          It goes live if it passes. Until then the live revision keeps running.
        </Notice>
      );
    case 'Passed':
      return (
        <Notice tone="busy" title={`${revision} has passed`}>
          It goes live once its packages have rolled out.
        </Notice>
      );
    case 'Held':
      return <Held candidate={candidate} />;
  }
}

function Held({ candidate }: { candidate: CandidateStatus }): VNode {
  const { revision, problems = [], problemCount = problems.length } = candidate;
  const unlisted = problemCount - problems.length;
  return (
    <>
      <Notice tone="warn" title={`${shortRevision(revision)} is held`}>
        {`Its check found ${counted(problemCount, 'problem')}, so the live revision keeps running. Push a fix, or promote it as it is.`}
      </Notice>
      {problems.map(({ file, message }, index) => (
        <FileError key={index} label="Problem" title={file ?? 'The check failed'}>
          {message}
        </FileError>
      ))}
      {unlisted > 0 && <p class="file-error muted">And {counted(unlisted, 'more problem')}.</p>}
    </>
  );
}

export function Rollback({ from }: { from: string }): VNode {
  return (
    <Notice tone="quiet" title={`Rolled back from ${shortRevision(from)}`}>
      The rollback lasts until the source next changes, or its newest revision is promoted.
    </Notice>
  );
}
