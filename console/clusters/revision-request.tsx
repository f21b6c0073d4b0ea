// Asks for a promotion or a rollback, and shows what became of it.
import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { AirflowCluster } from '../../src/api/airflow/cluster.ts';
import type { DagSource } from '../../src/api/airflow/dags.ts';
import type { HistoryEntry, RevisionRequest } from '../../src/api/airflow/gate.ts';
import { annotations } from '../../src/api/labels.ts';
import type { RevisionChoice } from '../../src/server/console/protocol.ts';
import { pathTo, requestJson } from '../data/requests.ts';
import { ConfirmationDialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/notice.tsx';
import { shortRevision } from './health.ts';

/** A row of the history as it was when its button was pressed. The page goes on changing behind the dialog. */
export interface PickedRevision {
  action: RevisionRequest['action'];
  entry: HistoryEntry;
  newest: number;
}

/** This tab's last request. A status keeps a refusal until the next request, and only who asked needs to see it. */
const lastAsked = signal<RevisionRequest | undefined>(undefined);

const actionNames = { promote: 'promotion', rollback: 'rollback' };

interface Props {
  cluster: AirflowCluster;
  source: DagSource;
}

interface DialogProps extends Props {
  picked: PickedRevision;
  onClose: () => void;
}

export function RequestDialog({ cluster: { metadata }, source, picked, onClose }: DialogProps): VNode {
  const { action, entry, newest } = picked;
  async function ask(): Promise<void> {
    const json: RevisionChoice = {
      action,
      source: source.name,
      revision: entry.revision,
      entry: entry.number,
      newest,
    };
    const path = pathTo(metadata.namespace ?? '', 'clusters', metadata.name, 'revision');
    lastAsked.value = await requestJson<RevisionRequest>(path, { method: 'POST', json });
  }
  return <ConfirmationDialog {...wordingOf(picked)} run={ask} onClose={onClose} />;
}

function wordingOf({ action, entry }: PickedRevision) {
  const revision = shortRevision(entry.revision);
  switch (action) {
    case 'promote':
      return {
        question: `Promote ${revision}?`,
        consequence: promotionRisk(entry),
        confirmLabel: 'Promote the revision',
      };
    case 'rollback':
      return {
        question: `Roll back to ${revision}?`,
        consequence:
          'Airflow runs this revision’s files until the source next changes. The source itself stays as it is.',
        confirmLabel: 'Roll back the DAGs',
      };
  }
}

function promotionRisk({ liveAt, verdict }: HistoryEntry): string {
  if (liveAt) return 'This ends the rollback: Airflow runs the source’s newest revision again.';
  if (verdict === 'Held')
    return 'It goes live although its check failed. DAGs in files that can’t be imported stop being scheduled.';
  if (verdict === 'Passed')
    return 'It goes live now, although the packages that it needs may not have rolled out.';
  return 'It goes live now, without waiting for a check.';
}

export function RequestProgress({ cluster, source }: Props): VNode | null {
  const asked = lastAsked.value;
  if (asked?.source !== source.name) return null;
  const answer = source.status?.revisionRequest;
  const name = actionNames[asked.action];
  if (answer?.id === asked.id) {
    return answer.refusal ? (
      <Notice tone="bad" title={`The ${name} was refused`}>
        {answer.refusal}
      </Notice>
    ) : null;
  }
  // Otherwise it was for another cluster, or a later request has replaced it.
  if (!cluster.metadata.annotations?.[annotations.revisionRequest]?.includes(asked.id)) return null;
  return (
    <Notice tone="busy" title={`Asked for a ${name}`}>
      Waiting for the DAG server to answer.
    </Notice>
  );
}
