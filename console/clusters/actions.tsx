import type { VNode } from 'preact';
import type { AirflowCluster } from '../../src/api/airflow/cluster.ts';
import { annotations } from '../../src/api/labels.ts';
import { pathTo, request } from '../data/requests.ts';
import { goTo, linkTo } from '../shell/route.ts';
import { Action } from '../ui/buttons.tsx';
import { ConfirmedAction } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { announce } from '../ui/toasts.tsx';
import { linkToAirflow } from './health.ts';

export const ask = (
  { metadata: { namespace = '', name } }: AirflowCluster,
  action: string,
): Promise<unknown> => request(pathTo(namespace, 'clusters', name, action), { method: 'POST' });

export function ClusterActions({ cluster }: { cluster: AirflowCluster }): VNode {
  const { metadata, spec, status } = cluster;
  const { namespace = '', name, uid } = metadata;
  const address = linkToAirflow(cluster);
  const syncRequest = metadata.annotations?.[annotations.syncRequest];

  async function remove(): Promise<void> {
    await request(pathTo(namespace, 'clusters', name), { method: 'DELETE', query: { uid } });
    announce(`Deleting ${name}`);
    goTo(namespace, 'clusters');
  }

  return (
    <>
      {!spec.pause && (
        <Action
          icon="again"
          run={() => ask(cluster, 'sync')}
          success="Asked for a sync"
          pending={syncRequest !== undefined && syncRequest !== status?.dags?.syncRequest}
        >
          Sync DAGs
        </Action>
      )}
      <Action
        icon={spec.pause ? 'play' : 'pause'}
        run={() => ask(cluster, spec.pause ? 'resume' : 'pause')}
        success={spec.pause ? `Resuming ${name}` : `Pausing ${name}, once its running tasks have ended`}
      >
        {spec.pause ? 'Resume' : 'Pause'}
      </Action>
      <a class="button" href={linkTo(namespace, 'clusters', name, 'edit')}>
        <Icon name="edit" />
        Edit
      </a>
      <ConfirmedAction
        icon="trash"
        question={`Delete ${name}?`}
        consequence={
          spec.database.deletionPolicy === 'Purge'
            ? 'This deletes its pods, its managed database, its logs and its nightly backups. It can’t be undone.'
            : 'This stops its running tasks, takes a last backup, and deletes it. It can then be restored from the list of clusters, for as long as the platform keeps it.'
        }
        confirmLabel="Delete the cluster"
        typed={name}
        run={remove}
      >
        Delete
      </ConfirmedAction>
      {address && (
        <a class="button primary" href={address} target="_blank" rel="noreferrer">
          Open Airflow <Icon name="outward" />
        </a>
      )}
    </>
  );
}
