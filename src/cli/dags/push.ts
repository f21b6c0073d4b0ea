import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { mainSource, type DagSource } from '../../api/airflow/dags.ts';
import { folderToConfigMap } from '../../dag-files/folder-config-map.ts';
import { checkListing } from '../../dag-files/listing-checks.ts';
import { parseQuantity } from '../../kube/quantity.ts';
import { commandFor, getCluster } from '../airflow/cluster.ts';
import { explain, Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { count } from '../terminal.ts';
import { pushToConfigMap } from './config-map.ts';
import { watchFolder, filesToPush, type Changes } from './files.ts';
import { confirmRemoval, type BeforeRemoving } from './removal.ts';
import { revisionLine, sourceNamed, titleOf } from './source.ts';
import { syncNow } from './sync.ts';

interface Options {
  source?: string;
  watch?: boolean;
  delete?: boolean;
  sync: boolean;
  timeout: number;
}

export async function push(session: Session, name: string, folder: string, options: Options): Promise<void> {
  await session.kubernetesToChange();
  const cluster = await getCluster(session, name);
  const source = sourceNamed(cluster, options.source ?? mainSource);
  const { git } = source.spec;
  if (git) {
    throw new Failure(
      `${titleOf(cluster, source)} takes its DAGs from Git.`,
      `Push them to ${git.repo}, then run \`${commandFor(cluster, 'dags sync')}\`.`,
    );
  }
  const pushOnce = () => pushAndSync(session, name, folder, options);
  if (!options.watch) return pushOnce();
  await filesToPush(folder);
  await Promise.race([keepPushing(session, folder, pushOnce), session.interrupted()]);
}

async function pushAndSync(session: Session, name: string, folder: string, options: Options): Promise<void> {
  const { output, progress } = session;
  const cluster = await getCluster(session, name);
  const source = sourceNamed(cluster, options.source ?? mainSource);
  progress.step(`Pushing ${folder}`);
  const changes = await upload(
    session,
    cluster,
    source,
    folder,
    confirmRemoval(session, options.delete ? undefined : 'Add --delete to remove them.'),
  );
  const syncs = options.sync && cluster.status?.phase !== 'Paused';
  const [synced] = syncs ? await syncNow(session, cluster, options.timeout, source.name) : [];

  const describe = () => {
    const summary = `Wrote ${count(changes.written.length, 'file')} and removed ${changes.removed.length}.`;
    return synced ? `${summary} ${revisionLine(cluster, synced)}` : summary;
  };
  await output[options.watch ? 'item' : 'result'](
    { ...changes, revision: synced?.status?.revision },
    describe,
  );
}

async function upload(
  session: Session,
  cluster: AirflowCluster,
  source: DagSource,
  folder: string,
  beforeRemoving: BeforeRemoving,
): Promise<Changes> {
  const { client } = await session.kubernetes();
  const { configMap, maxSize } = source.spec;
  const files = await filesToPush(folder);
  // Refused here, before anything is replaced, and not only by the sync.
  const listing = files.map((file) => ({ ...file, executable: false, fingerprint: '' }));
  checkListing({ files: listing, links: [] }, parseQuantity(maxSize));
  if (configMap)
    return pushToConfigMap(client, cluster, configMap.name, await folderToConfigMap(folder), {
      beforeRemoving,
    });
  return (await import('./bucket.ts')).pushToBucket(session, cluster, source, files, beforeRemoving);
}

/** Pushes now, and again after each change. A push that fails is reported, and the watch goes on. */
async function keepPushing(session: Session, folder: string, pushOnce: () => Promise<void>): Promise<void> {
  const { progress, signal } = session;
  await watchFolder(folder, signal, async () => {
    await pushOnce().catch((error: unknown) => {
      if (signal.aborted) return;
      progress.fail();
      progress.error(explain(error, session.connection));
    });
    if (!signal.aborted) progress.note(`Watching ${folder}. Press Ctrl+C to stop.`);
  });
}
