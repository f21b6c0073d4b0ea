import type { VNode } from 'preact';
import type { AirflowCluster } from '../../src/api/airflow/cluster.ts';
import { Facts, Panel } from '../ui/layout.tsx';
import { Ago } from '../ui/time.tsx';
import { Mark } from '../ui/tone.tsx';
import { shortRevision, sourceOf } from './health.ts';

export function DagSources({ cluster: { spec, status } }: { cluster: AirflowCluster }): VNode {
  return (
    <Panel title="DAGs">
      <Source label="Source" origin={sourceOf(spec.dags)} status={status?.dags} />
      {spec.extraDags?.map(({ name, ...source }) => (
        <Source
          key={name}
          label={`Source ${name}`}
          origin={sourceOf(source)}
          status={status?.extraDags?.find((reported) => reported.name === name)}
        />
      ))}
    </Panel>
  );
}

interface SourceProps {
  label: string;
  origin: string;
  status: NonNullable<AirflowCluster['status']>['dags'];
}

function Source({
  label,
  origin,
  status: { revision, syncedAt, count, importErrors = [] } = {},
}: SourceProps): VNode {
  return (
    <div class="source">
      <Facts
        facts={{
          [label]: origin,
          Revision: revision ? <span class="mono">{shortRevision(revision)}</span> : 'Not synced yet',
          Arrived: syncedAt && <Ago time={syncedAt} />,
          DAGs: count,
        }}
      />
      {importErrors.map(({ file, message }) => (
        <div class="import-error" key={file}>
          <strong>
            <Mark tone="bad" label="Import error" /> {file} can’t be imported
          </strong>
          <pre class="code">{message.trimEnd()}</pre>
        </div>
      ))}
    </div>
  );
}
