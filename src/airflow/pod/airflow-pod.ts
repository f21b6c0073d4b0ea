import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { Workload } from '../../api/airflow/components.ts';
import { remedyIfIneffective } from '../../api/airflow/ineffective-config.ts';
import { isOwnedVariable } from '../../api/airflow/owned-config.ts';
import type { PlatformSettings } from '../../api/platform.ts';
import type { Container, EnvVar, PodTemplate } from '../../kube/objects.ts';
import { mergePodTemplate } from '../../kube/strategic-merge.ts';
import type { StepContext } from '../engine/context.ts';
import { Halt, stalled } from '../engine/outcome.ts';
import { isConfined, labelsOf, type AirflowRole } from '../names.ts';
import { stepReasons } from '../reasons.ts';
import { restrictedPod, type AirflowImage, type PodPart } from './base.ts';
import { databaseAccess } from './database-access.ts';
import { configEnv, defaultEnv, ownedEnv } from './env.ts';
import { logLevel, logShipper } from './logging.ts';
import { pythonVolume, pythonVolumeName, type PythonPackage } from './python-package.ts';
import { layeredResources } from './resources.ts';

export interface PodInputs {
  cluster: AirflowCluster;
  settings: PlatformSettings;
  image: AirflowImage;
  pythonPackage: PythonPackage;
  /** What pods need in order to read and write task logs in S3. */
  logs?: PodPart | undefined;
  /** Where the links in tasks' mails and alerts lead. */
  publicUrl?: string | undefined;
}

export function podInputs({ cluster, controller }: StepContext, image: AirflowImage): PodInputs {
  return { cluster, settings: controller.settings, pythonPackage: controller.pythonPackage, image };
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
  { cluster, settings, image, pythonPackage }: PodInputs,
  { role, defaultResources, parts, workload = {}, refinement = {} }: AirflowPodOptions,
): PodTemplate {
  const { config, env, podTemplate } = cluster.spec;
  const owned = ownedEnv(cluster, role, image.base);
  const base = restrictedPod(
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
  for (const template of [podTemplate, workload.podTemplate, refinement.podTemplate])
    refuseOwnedVariables(template);

  const everywhere = [
    image.part,
    image.plugins,
    logShipper(cluster, settings),
    isConfined(role) ? undefined : databaseAccess(cluster),
  ];
  const common = mergePodTemplate(
    base,
    ...[...everywhere, ...parts].map((part) => part && patchOf(part)),
    envPatch([...configEnv(config), ...((env ?? []) as EnvVar[])]),
    podTemplate,
    ...patchesOf(workload),
  );
  const resources =
    refinement.resources && layeredResources(common.spec.containers[0]?.resources, refinement.resources);
  const pod = mergePodTemplate(
    common,
    resources && patchOf({ container: { resources } }),
    ...patchesOf(refinement),
    { metadata: { labels: labelsOf(cluster, role) }, ...envPatch(owned) },
  );
  // A variable can refer only to those before it, so this one is moved to the end.
  const removal = { name: 'PYTHONPATH', $patch: 'delete' };
  return mergePodTemplate(pod, envPatch([removal]), envPatch(pythonPath(pod)));
}

function patchesOf(workload: Workload): (object | undefined)[] {
  return [envPatch([...logLevel(workload), ...((workload.env ?? []) as EnvVar[])]), workload.podTemplate];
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

/** The CRD's CEL rules refuse these in other fields, but can't inspect a schemaless pod template. */
function refuseOwnedVariables(template: Workload['podTemplate']): void {
  const containers = template?.spec?.containers;
  const base = Array.isArray(containers)
    ? (containers as (Container | null)[]).find((it) => it?.name === 'base')
    : undefined;
  for (const { name } of Array.isArray(base?.env) ? base.env : []) {
    const remedy = remedyIfIneffective(String(name));
    const why = isOwnedVariable(String(name))
      ? 'which Plenum sets itself. Remove it'
      : remedy && `which has no effect here: ${remedy}`;
    if (why) throw new Halt(stalled(stepReasons.OwnedSetting, `A podTemplate sets ${name}, ${why}.`));
  }
}
