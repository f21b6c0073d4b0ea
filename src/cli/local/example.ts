import { publishRepository, type LocalCluster } from '../../local/index.ts';
import { packagePath } from '../../package-root.ts';
import { applyCluster, manifestOf } from '../airflow/manifest.ts';
import { awaitPhase } from '../airflow/phase.ts';
import { AirflowApi } from '../airflow/rest.ts';
import { accessInstructions } from '../airflow/summary.ts';
import { syncNow } from '../dags/sync.ts';
import { failureOf } from '../runs/failure.ts';
import { followRun } from '../runs/follow.ts';
import { triggerRun } from '../runs/trigger.ts';
import type { Session } from '../session.ts';

const name = 'demo';
const dagId = 'hello';
const seconds = 15 * 60;

/** Takes the example DAGs from a Git repository to a finished run on the cluster `demo`. */
export async function runExample(session: Session, local: LocalCluster): Promise<void> {
  const { output, progress } = session;
  progress.step('Publishing the example DAGs');
  const repo = await publishRepository(local, 'examples', packagePath('examples/dags'));

  progress.step(`Applying the AirflowCluster ${name}`);
  await session.kubernetes({ kubeconfig: local.kubeconfig, namespace: 'default' });
  const manifest = manifestOf({ name }, { source: 'git', git: { repo } });
  // The example has to run, even if its cluster was left paused.
  await applyCluster(await session.kubernetesToChange(), {
    ...manifest,
    spec: { ...manifest.spec, pause: false },
  });

  // After a restart of the local cluster the status is stale. A sync request forces a current one.
  await syncNow(session, await awaitPhase(session, name, 'Ready', seconds), seconds);
  const cluster = await awaitPhase(session, name, 'Ready', seconds, { quiet: true });

  const airflow = new AirflowApi(session, cluster);
  const started = await triggerRun(session, airflow, dagId, { seconds });
  const run = await followRun(session, airflow, started, seconds);
  if (run.state === 'failed') throw await failureOf(airflow, run);

  const url = cluster.status?.apiServerURL;
  await output.result({ ...local, example: { name, namespace: 'default', url, run } }, () =>
    [
      output.paint('bold', `\nAirflow is up, and has run the DAG ${dagId} with a pod for each task.\n`),
      accessInstructions(cluster),
      ...(url ? ["\nYour browser will warn about the certificate, because Plenum's own CA signed it."] : []),
      '\nIn a checkout, `plenum` is bin/plenum. `plenum local down` stops everything.',
    ].join('\n'),
  );
}
