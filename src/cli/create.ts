import { isDeepStrictEqual } from 'node:util';
import { airflowClusters, type AirflowCluster } from '../api/airflow/cluster.ts';
import { folderToConfigMap, pathsAnnotation } from '../dag-files/folder-config-map.ts';
import { withoutManagedFields } from '../kube/objects.ts';
import { configMaps } from '../kube/resources.ts';
import { fieldName } from '../validation/finding.ts';
import { checkObject } from '../validation/object.ts';
import { commandFor } from './airflow/cluster.ts';
import { applyCluster, manifestOf, type Manifest } from './airflow/manifest.ts';
import { awaitPhase, type WaitOptions } from './airflow/phase.ts';
import { accessInstructions } from './airflow/summary.ts';
import { configMapOf, pushToConfigMap } from './dags/config-map.ts';
import { filesToPush } from './dags/files.ts';
import { confirmRemoval } from './dags/removal.ts';
import { Failure } from './failure.ts';
import type { Kubernetes, Session } from './session.ts';

interface Options extends WaitOptions {
  git?: string;
  ref?: string;
  subPath?: string;
  dags?: string;
  dryRun?: boolean;
}

const argumentFor: Record<string, string> = {
  'metadata.name': 'NAME',
  'metadata.namespace': '--namespace',
  'spec.dags.git.repo': '--git',
  'spec.dags.git.ref': '--ref',
  'spec.dags.git.subPath': '--sub-path',
};

export async function create(session: Session, name: string, options: Options): Promise<void> {
  const { output, flags } = session;
  const filesName = `${name}-dag-files`;
  const manifest = manifestOf({ name, namespace: flags.namespace }, dagSource(options, filesName));
  // A dry run may print an incomplete manifest, such as one for SSH, for the user to finish.
  check(session, manifest, options.dryRun);
  if (options.dags !== undefined) await filesToPush(options.dags);
  const files = options.dags === undefined ? undefined : await folderToConfigMap(options.dags);

  if (options.dryRun) {
    const items = files && [configMapOf({ name: filesName, namespace: flags.namespace }, files), manifest];
    return output.data(items ? { apiVersion: 'v1', kind: 'List', items } : manifest, output.format ?? 'yaml');
  }

  const kubernetes = await session.kubernetesToChange();
  await requireNameFree(kubernetes, manifest, files && filesName);
  let cluster = await applyCluster(kubernetes, manifest);
  const beforeRemoving = confirmRemoval(
    session,
    `\`${commandFor(cluster, 'dags push', 'DIR', '--delete')}\` removes them.`,
  );
  if (files)
    await pushToConfigMap(kubernetes.client, cluster, filesName, files, { adopt: true, beforeRemoving });
  if (options.wait) cluster = await awaitPhase(session, name, 'Ready', options.timeout);
  await output.result(withoutManagedFields(cluster), () =>
    options.wait
      ? `${name} is Ready.\n${accessInstructions(cluster)}`
      : `${name} is applied. \`${commandFor(cluster, 'status')}\` shows how far it is.`,
  );
}

function dagSource({ git, ref, subPath, dags }: Options, filesName: string): Manifest['spec']['dags'] {
  if (dags !== undefined) return { source: 'configMap', configMap: { name: filesName } };
  if (git === undefined) throw new Failure('Say where the DAGs are, with --git URL or --dags DIR.');
  return { source: 'git', git: { repo: git, ...(ref && { ref }), ...(subPath && { subPath }) } };
}

function check({ progress }: Session, manifest: Manifest, dryRun = false): void {
  const violations = checkObject(airflowClusters, manifest).filter(({ path }) => path[2] !== 'configMap');
  const faults = violations.flatMap(({ path, message }) => {
    const argument = argumentFor[fieldName(path)];
    return argument ? `${argument}: ${message}` : [];
  });
  if (faults.length > 0) throw new Failure(faults.join('\n'));
  if (violations.length === 0) return;
  const missing = `The manifest needs more than the flags can say: ${violations.map(({ message }) => message).join('; ')}.`;
  if (!dryRun)
    throw new Failure(missing, 'Write it out with --dry-run, complete it, and apply it with kubectl.');
  progress.event('warning', missing);
}

/** Allows the command to be repeated or corrected, but refuses to replace DAGs that are in use. */
async function requireNameFree({ client, namespace }: Kubernetes, manifest: Manifest, filesName?: string) {
  const { name } = manifest.metadata;
  const existing = await client.get(airflowClusters, { namespace, name });
  if (existing?.metadata.deletionTimestamp) {
    throw new Failure(
      `${name} is still being deleted.`,
      `\`${commandFor(existing, 'delete')}\` waits until it is gone.`,
    );
  }
  if (existing && !mayRepeat(existing, manifest)) {
    throw new Failure(
      `${name} already exists, with other DAGs.`,
      'Choose another name, or edit it with kubectl.',
    );
  }
  const taken = !existing && filesName && (await client.get(configMaps, { namespace, name: filesName }));
  if (taken && !taken.metadata.annotations?.[pathsAnnotation]) {
    throw new Failure(`The ConfigMap ${filesName} exists, and holds something else.`, 'Choose another name.');
  }
}

function mayRepeat({ spec: { dags }, status }: AirflowCluster, { spec: { dags: asked } }: Manifest): boolean {
  if (dags.source !== asked.source) return false;
  return (
    !status?.dags?.revision || isDeepStrictEqual([dags.git, dags.configMap], [asked.git, asked.configMap])
  );
}
