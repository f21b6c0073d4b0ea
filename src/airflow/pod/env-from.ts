// What the spec's `envFrom` brings. The kubelet reads the values, but which names they have matters here too.
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { workloadsOf } from '../../api/airflow/executor.ts';
import { remedyIfIneffective } from '../../api/airflow/ineffective-config.ts';
import { isOwnedVariable, ownedVariablePattern } from '../../api/airflow/owned-config.ts';
import type { EnvSource } from '../../api/airflow/pod-contents.ts';
import type { EnvVar } from '../../kube/objects.ts';
import { isNetworkVariable } from '../../platform/network.ts';
import type { StepContext } from '../engine/context.ts';
import { Halt, stalled } from '../engine/outcome.ts';
import { componentKeys } from '../names.ts';
import { stepReasons } from '../reasons.ts';
import { literal } from './base.ts';

/** The keys of each Secret and ConfigMap that any `envFrom` names, by `titleOf`. */
export type SourceKeys = Map<string, string[]>;

/** A variable that `envFrom` brings, written as if it were in `env`. */
export interface ImportedVariable {
  variable: EnvVar;
  source: EnvSource;
}

const titleOf = ({ secretRef, configMapRef }: EnvSource): string =>
  secretRef ? `Secret "${secretRef.name}"` : `ConfigMap "${configMapRef?.name}"`;

/** Every `envFrom` of the spec, but for those in pod templates. */
export function envSourcesOf(cluster: AirflowCluster): EnvSource[] {
  const { spec } = cluster;
  const layers = [spec, ...componentKeys.map((key) => spec.components[key]), ...workloadsOf(cluster)];
  return layers.flatMap(({ envFrom = [] }) => envFrom);
}

export async function readSourceKeys(step: StepContext, sources: EnvSource[]): Promise<SourceKeys> {
  const entries = sources.map(async (source) => {
    const { secretRef, configMapRef } = source;
    const object = await (secretRef ? step.secret(secretRef.name) : step.configMap(configMapRef?.name ?? ''));
    return [titleOf(source), Object.keys(object?.data ?? {}).toSorted()] as const;
  });
  return new Map(await Promise.all(entries));
}

/** As in Kubernetes, the last source that has a name wins. */
export function importedVariables(sources: EnvSource[], keys: SourceKeys | undefined): ImportedVariable[] {
  const all = sources.flatMap((source) =>
    (keys?.get(titleOf(source)) ?? []).map((key) => {
      const { secretRef, configMapRef, prefix = '' } = source;
      const ref = { name: (secretRef ?? configMapRef)?.name ?? '', key, optional: true };
      const valueFrom = secretRef ? { secretKeyRef: ref } : { configMapKeyRef: ref };
      return { variable: { name: prefix + key, valueFrom }, source };
    }),
  );
  return [...new Map(all.map((each) => [each.variable.name, each])).values()];
}

/**
 * In Kubernetes `env` wins over `envFrom`, so Plenum's defaults would win over the user's values. This gives those
 * values as `env`, and halts if one of them is not the user's to set.
 */
export function overridingDefaults(imported: ImportedVariable[], defaults: EnvVar[]): EnvVar[] {
  const isDefault = (name: string): boolean => defaults.some((each) => each.name === name);
  for (const { variable, source } of imported) {
    const { name } = variable;
    refuseUnsettable(
      `The ${titleOf(source)} in envFrom`,
      name,
      name.startsWith('PLENUM_') && isDefault(name),
    );
  }
  return imported
    .map(({ variable }) => variable)
    .filter((each) => isDefault(each.name) || isNetworkVariable(each) || each.name === 'PYTHONPATH');
}

/** The CRD's rules refuse these in `env` and `config`, but can't see into a Secret or a pod template. */
export function refuseUnsettable(where: string, name: string, isWiring = false): void {
  const remedy = remedyIfIneffective(name);
  const why =
    isWiring || isOwnedVariable(name)
      ? 'which Plenum sets itself. Remove it'
      : remedy && `which has no effect here: ${remedy}`;
  if (why) throw new Halt(stalled(stepReasons.OwnedSetting, `${where} sets ${name}, ${why}.`));
}

/**
 * A source may gain an owned key after it was checked, and a container that starts then would get it. This has
 * python/plenum_airflow/configuration.py unset each owned variable that the pod's own `env` doesn't name.
 */
export function ownedVariableGuard(env: EnvVar[]): EnvVar {
  const own = env.map(({ name }) => name).filter(isOwnedVariable);
  return literal('PLENUM_UNSET_VARIABLES', `(?!(${own.join('|')})$)${ownedVariablePattern}`);
}
