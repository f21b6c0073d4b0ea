import { parsePaths, pathsAnnotation } from '../../dag-files/folder-config-map.ts';
import { dagFileReasons } from '../../dag-files/reasons.ts';
import { Fault } from '../../fault.ts';
import type { ConfigMap } from '../../kube/objects.ts';
import type { StepContext } from '../engine/context.ts';
import { done, Halt, missing, stalled, type StepOutcome } from '../engine/outcome.ts';
import type { AirflowImage, PodPart } from '../pod/base.ts';
import { configEnv } from '../pod/env.ts';
import { pluginReasons } from './reasons.ts';

/** Airflow puts this folder on Python's path before it looks for airflow_local_settings.py. */
const folder = '/opt/airflow/plugins';

/** Its value is the image, together with the mounts for the plugins. */
export async function plugins(
  step: StepContext,
  { image }: { image: AirflowImage },
): Promise<StepOutcome<AirflowImage>> {
  const name = step.cluster.spec.plugins?.configMapRef.name;
  if (!name) return { ...done(pluginReasons.NoPlugins, 'No plugins are named.'), value: image };
  const configMap = await step.configMap(name);
  if (!configMap) return missing('ConfigMap', name);
  return {
    ...done(pluginReasons.PluginsReady, `The files of the ConfigMap "${name}" are in ${folder}.`),
    value: { ...image, plugins: pluginMounts(configMap) },
  };
}

/** Mounts each file by itself: Airflow mistakes the symlinks in a mounted folder for a loop. The image's own plugins stay. */
function pluginMounts(configMap: ConfigMap): PodPart {
  const volume = { name: 'plenum-plugins', configMap: { name: configMap.metadata.name } };
  const volumeMounts = filesOf(configMap).map(({ key, path }) => ({
    name: volume.name,
    subPath: key,
    mountPath: `${folder}/${path}`,
    readOnly: true,
  }));
  return {
    container: { env: configEnv({ core: { plugins_folder: folder } }), volumeMounts },
    spec: { volumes: [volume] },
  };
}

function filesOf({ metadata, data, binaryData }: ConfigMap): { key: string; path: string }[] {
  try {
    const paths = parsePaths(metadata.name, metadata.annotations?.[pathsAnnotation]);
    const files = Object.keys({ ...data, ...binaryData }).map((key) => ({
      key,
      path: paths.get(key) ?? key,
    }));
    const misplaced = files.find(
      ({ key, path }) =>
        path.split('/').some((part) => ['', '.', '..'].includes(part)) ||
        files.some((other) => other.key !== key && `${other.path}/`.startsWith(`${path}/`)),
    );
    if (!misplaced) return files;
    throw new Fault(
      dagFileReasons.InvalidSource,
      `The annotation ${pathsAnnotation} of the ConfigMap "${metadata.name}" puts ${misplaced.key} at "${misplaced.path}". Give it a relative path of its own.`,
    );
  } catch (error) {
    throw error instanceof Fault ? new Halt(stalled(pluginReasons.InvalidPlugins, error.message)) : error;
  }
}
