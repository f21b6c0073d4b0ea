import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { Workload } from '../../api/airflow/components.ts';
import type { EnvSource } from '../../api/airflow/pod-contents.ts';
import type { PlatformSettings } from '../../api/platform.ts';
import type { Container, EnvVar, PodSpec, PodTemplate } from '../../kube/objects.ts';
import { mergePodTemplate } from '../../kube/strategic-merge.ts';
import type { StepContext } from '../engine/context.ts';
import { isConfined, labelsOf, type AirflowRole } from '../names.ts';
import { unplacedPod, type AirflowImage, type PodPart } from './base.ts';
import { userConfigEnv } from './config.ts';
import { databaseAccess } from './database-access.ts';
import {
  envSourcesOf,
  importedVariables,
  overridingDefaults,
  ownedVariableGuard,
  readSourceKeys,
  refuseUnsettable,
  type SourceKeys,
} from './env-from.ts';
import { defaultEnv, ownedEnv } from './env.ts';
import { logLevel, logShipper } from './logging.ts';
import { checkMounts } from './mounts.ts';
import { pythonVolume, pythonVolumeName, type PythonPackage } from './python-package.ts';
import { layeredResources } from './resources.ts';
import { withPodSettings } from './settings.ts';

export interface PodInputs {
  cluster: AirflowCluster;
  settings: PlatformSettings;
  image: AirflowImage;
  pythonPackage: PythonPackage;
  sourceKeys: SourceKeys;
  /** What pods need in order to read and write task logs in S3. */
  logs?: PodPart | undefined;
  /** Where the links in tasks' mails and alerts lead. */
  publicUrl?: string | undefined;
}

export async function podInputs(step: StepContext, image: AirflowImage): Promise<PodInputs> {
  const { settings, pythonPackage } = step.controller;
  const sourceKeys = await readSourceKeys(step, envSourcesOf(step.cluster));
  return { cluster: step.cluster, settings, pythonPackage, image, sourceKeys };
}

export interface AirflowPodOptions {
  role: AirflowRole;
  defaultResources: Workload['resources'];
  parts: (PodPart | undefined)[];
  /** The user's settings for this role. */
  workload?: Workload | undefined;
  /** Those for some of its pods, which win. */
  refinement?: Workload | undefined;
}

const pythonFolder = '/opt/plenum/python';

/**
 * Merges these, each overriding those before it: Plenum's defaults, the role's parts, the user's settings for the
 * cluster, those for the role, and the settings that Plenum owns.
 */
export function airflowPod(
  { cluster, settings, image, pythonPackage, sourceKeys }: PodInputs,
  { role, defaultResources, parts, workload = {}, refinement = {} }: AirflowPodOptions,
): PodTemplate {
  const owned = ownedEnv(cluster, role, image.base);
  const base = unplacedPod(
    cluster,
    role,
    {
      name: 'base',
      image: image.reference,
      args: ['python', '-m', 'plenum_airflow', role],
      env: [...owned, ...defaultEnv(role)],
      resources: layeredResources(defaultResources, workload.resources),
      volumeMounts: [{ name: pythonVolumeName, mountPath: `${pythonFolder}/plenum_airflow`, readOnly: true }],
    },
    { volumes: [pythonVolume(cluster, pythonPackage)] },
  );
  const everywhere = [
    image.part,
    image.plugins,
    logShipper(cluster, settings),
    isConfined(role) ? undefined : databaseAccess(cluster),
  ];
  const own = mergePodTemplate(base, ...[...everywhere, ...parts].map((part) => part && patchOf(part)));

  // The spec's `logging` is another field than a component's.
  const { logging: _logging, ...forAll } = cluster.spec;
  const layers: Workload[] = [forAll, workload, refinement];
  for (const { podTemplate } of layers) refuseOwnedVariables(podTemplate);
  const sources = layers.flatMap(({ envFrom = [] }) => envFrom);
  const imported = overridingDefaults(
    importedVariables(sources, sourceKeys),
    own.spec.containers[0]?.env ?? [],
  );

  const configured = mergePodTemplate(own, envPatch([...imported, ...userConfigEnv(cluster.spec.config)]));
  const common = withLayer(withLayer(configured, forAll, own), workload, own);
  const resources =
    refinement.resources && layeredResources(common.spec.containers[0]?.resources, refinement.resources);
  const refined = withLayer(
    mergePodTemplate(common, resources && patchOf({ container: { resources } })),
    refinement,
    own,
  );
  checkMounts(layers, own, refined);

  const pod = mergePodTemplate(refined, envFromPatch(refined, sources), {
    metadata: { labels: labelsOf(cluster, role) },
    ...envPatch(owned),
  });
  // A variable can refer only to those before it, so this one is moved to the end.
  const removal = { name: 'PYTHONPATH', $patch: 'delete' };
  return mergePodTemplate(pod, envPatch([removal]), envPatch(pythonPath(pod)));
}

/** Applies the settings of one level of the spec: its fields, and then its pod template. */
function withLayer(pod: PodTemplate, layer: Workload, own: PodTemplate): PodTemplate {
  const { env = [], volumes, volumeMounts, podTemplate } = layer;
  const container = { env: [...logLevel(layer), ...(env as EnvVar[])], volumeMounts };
  const part = { container, spec: { volumes: volumes as PodSpec['volumes'] } };
  return mergePodTemplate(withPodSettings(pod, layer, own), patchOf(part), podTemplate);
}

/** Comes after the layers, because the list in a pod template would replace it. */
function envFromPatch({ spec }: PodTemplate, sources: EnvSource[]): object | undefined {
  if (sources.length === 0) return undefined;
  const { env = [], envFrom = [] } = spec.containers[0] ?? {};
  return patchOf({ container: { envFrom: [...sources, ...envFrom], env: [ownedVariableGuard(env)] } });
}

function patchOf({ container, spec }: PodPart): object {
  return { spec: { ...spec, containers: [{ name: 'base', ...container }] } };
}

function envPatch(env: EnvVar[] | undefined): object {
  return patchOf({ container: { env } });
}

/** Puts `plenum_airflow` before the user's own PYTHONPATH, whether that is a value or comes from elsewhere. */
function pythonPath({ spec }: PodTemplate): EnvVar[] {
  const theirs = spec.containers[0]?.env?.find(({ name }) => name === 'PYTHONPATH');
  const ours = (rest: string | undefined): EnvVar => ({
    name: 'PYTHONPATH',
    value: rest ? `${pythonFolder}:${rest}` : pythonFolder,
  });
  if (!theirs?.valueFrom) return [ours(theirs?.value)];
  return [{ ...theirs, name: 'PLENUM_USER_PYTHONPATH' }, ours('$(PLENUM_USER_PYTHONPATH)')];
}

function refuseOwnedVariables(template: Workload['podTemplate']): void {
  const containers = template?.spec?.containers;
  const base = Array.isArray(containers)
    ? (containers as (Container | null)[]).find((it) => it?.name === 'base')
    : undefined;
  for (const { name } of Array.isArray(base?.env) ? base.env : [])
    refuseUnsettable('A podTemplate', String(name));
}
