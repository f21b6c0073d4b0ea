import type { AirflowCluster } from '../api/airflow/cluster.ts';
import { isMadeByPlenum } from '../api/airflow/storage.ts';
import type { IndexedBackup } from '../backup-store/backup-index.ts';
import { keyPrefix } from '../storage/location.ts';

type Spec = AirflowCluster['spec'];

/** A copy shares no database, no host, no log and no ConfigMap of DAGs with its original. */
export function forCopy(spec: Spec, copy: string, backup: Pick<IndexedBackup, 'spec'>): Spec {
  // A backup with no spec has no files either, so there the copy reads the original's.
  const ownFiles = <T extends Spec['dags']>(source: T, name: string): T =>
    source.configMap && backup.spec ? { ...source, configMap: { name } } : source;
  return {
    ...spec,
    dags: ownFiles(spec.dags, `${copy}-dag-files`),
    extraDags: spec.extraDags?.map((source) => ownFiles(source, `${copy}-dag-files-${source.name}`)),
    taskLogs: inOwnFolder(spec.taskLogs, copy),
    database: { ...spec.database, external: undefined },
    ingress: spec.ingress && { ...spec.ingress, host: undefined, tlsSecretName: undefined },
  };
}

function inOwnFolder(logs: Spec['taskLogs'], copy: string): Spec['taskLogs'] {
  if (!logs || isMadeByPlenum(logs)) return logs;
  const below = <T extends { subPath?: string | undefined }>(place: T | undefined): T | undefined =>
    place && { ...place, subPath: keyPrefix(place.subPath) + copy };
  return { ...logs, s3: below(logs.s3), stacklandStorage: below(logs.stacklandStorage) };
}
