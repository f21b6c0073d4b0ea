import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { dagSourcesOf } from '../../api/airflow/dags.ts';
import type { PolicyRule } from '../../kube/objects.ts';
import { secretNamesOf, type BucketLocation } from '../../storage/location.ts';
import { coreRule } from '../children/service-account.ts';
import { fernetKeyRef } from '../pod/database-access.ts';

/** The names of the ConfigMaps that hold DAG files, by source. */
export function dagConfigMaps(cluster: AirflowCluster): Record<string, string> {
  return Object.fromEntries(
    dagSourcesOf(cluster).flatMap(({ name, spec }) => (spec.configMap ? [[name, spec.configMap.name]] : [])),
  );
}

/** With no names, a rule would hold for every object. */
const only = (names: string[], rule: PolicyRule): PolicyRule[] =>
  names.length > 0 ? [{ ...rule, resourceNames: [...new Set(names)] }] : [];

export function backupRules(cluster: AirflowCluster, bucket: BucketLocation): PolicyRule[] {
  return [
    ...only([cluster.metadata.name], {
      apiGroups: ['plenum.dev'],
      resources: ['airflowclusters'],
      verbs: ['get'],
    }),
    ...only(secretNamesOf(bucket), coreRule('secrets', 'get')),
    ...only(Object.values(dagConfigMaps(cluster)), coreRule('configmaps', 'get')),
  ];
}

export function restoreRules(cluster: AirflowCluster, buckets: BucketLocation[]): PolicyRule[] {
  return [
    ...only(
      [fernetKeyRef(cluster).name],
      coreRule('secrets', 'get', ...(cluster.spec.fernetKeySecretRef ? [] : ['patch'])),
    ),
    ...only(buckets.flatMap(secretNamesOf), coreRule('secrets', 'get')),
    ...only(Object.values(dagConfigMaps(cluster)), coreRule('configmaps', 'get', 'create', 'patch')),
  ];
}
