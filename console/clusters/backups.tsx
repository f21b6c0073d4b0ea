import type { VNode } from 'preact';
import type { AirflowCluster } from '../../src/api/airflow/cluster.ts';
import { annotations } from '../../src/api/labels.ts';
import { Action } from '../ui/buttons.tsx';
import { byteSize, words } from '../ui/format.ts';
import { Facts, Panel, Table } from '../ui/layout.tsx';
import { Notice } from '../ui/notice.tsx';
import { Ago } from '../ui/time.tsx';
import { ask } from './actions.tsx';
import { RestoreButton } from './restore.tsx';

export function Backups({ cluster }: { cluster: AirflowCluster }): VNode {
  const { metadata, spec, status } = cluster;
  const { newest = [], location, lastRequest, restorable } = status?.backups ?? {};
  const { schedule, keep = 7 } = spec.database.backup ?? {};
  const state = status?.failures?.databaseLost
    ? 'lost'
    : status?.upgrade?.failed
      ? 'halfMigrated'
      : 'healthy';
  const request = metadata.annotations?.[annotations.backupRequest];
  const pending = request !== undefined && request !== lastRequest?.id;
  return (
    <Panel
      title="Backups"
      aside={
        <div class="actions">
          {(newest.length > 0 || restorable || spec.database.restoreFrom || state === 'lost') && (
            <RestoreButton namespace={metadata.namespace ?? ''} name={metadata.name} state={state} />
          )}
          <Action
            icon="archive"
            run={() => ask(cluster, 'backup')}
            success="Asked for a backup"
            pending={pending}
          >
            {pending ? 'Backing up' : 'Back up now'}
          </Action>
        </div>
      }
    >
      {!pending && lastRequest?.failure && (
        <Notice tone="bad" title="The last backup that was asked for failed">
          {lastRequest.failure}
        </Notice>
      )}
      <Facts
        facts={{
          'Schedule (UTC)': schedule ? (
            <span class="mono">{schedule}</span>
          ) : spec.database.external ? (
            'None'
          ) : (
            'Each night'
          ),
          Kept: keep,
          Newest: newest.length === 0 && 'None has been taken',
          Location: location,
          'Left by a deleted cluster': restorable,
        }}
      />
      {newest.length > 0 && (
        <Table columns={['Backup', 'Cause', 'Airflow', 'Size', 'Taken']}>
          {newest.map(({ name, cause, airflowVersion, size, finishedAt }) => (
            <tr key={name}>
              <td class="mono">{name}</td>
              <td>{words(cause)}</td>
              <td>{airflowVersion}</td>
              <td>{byteSize(size)}</td>
              <td>
                <Ago time={finishedAt} />
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Panel>
  );
}
