import { digest } from '../../kube/digest.ts';
import type { PodTemplate } from '../../kube/objects.ts';
import { mergePodTemplate } from '../../kube/strategic-merge.ts';
import { applyServiceAccount } from '../children/service-account.ts';
import { runJob } from '../children/job.ts';
import { childMetadata } from '../names.ts';
import { done, waiting, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import { literal, type AirflowImage } from '../pod/base.ts';
import { podInputs } from '../pod/airflow-pod.ts';
import { jobPod } from '../components/pods.ts';
import { migratedVersion, type Release } from './release.ts';
import { applyPythonPackage } from './python-config-maps.ts';
import { prepareUpgrade } from './prepare.ts';
import { finishPod } from '../children/workload.ts';
import type { Volume } from '../database/step.ts';

/**
 * Migrates once for each base image and volume: extra packages can't move the parts of Airflow that have tables.
 * Its value stands for that schema.
 */
export async function migration(
  step: StepContext,
  { release, image, volume }: { release: Release; image: AirflowImage; volume: Volume },
): Promise<StepOutcome<string>> {
  const { cluster } = step;
  // This is the first Airflow pod, so what all of them mount is applied here.
  await applyPythonPackage(step);
  await applyServiceAccount(step, childMetadata(cluster, 'jobs', 'config'));

  const { upgrade, completed } = cluster.status ?? {};
  const from = migratedVersion(cluster) ?? release.version;
  // Until the packages are built on a new base, the last good image goes on.
  const isBuilt = image.base === release.image;
  if (!isBuilt && upgrade) return waiting('Waiting', 'Waiting for DependenciesReady.');
  const version = isBuilt ? release.version : from;

  if (version !== from) {
    const trial = await migrationPod(step, image, version, 'version-check');
    const unprepared = await prepareUpgrade(step, { from, to: version, trial });
    if (unprepared) return unprepared;
  }

  const schema = digest([image.base, volume.uid]);
  // After an upgrade that was given up, only the old version's migration can say that it still knows the schema.
  if (completed?.migration !== schema || upgrade?.backup) {
    const unfinished = await runJob(step, {
      role: 'migration',
      cause: digest([schema, upgrade?.backup]),
      template: await migrationPod(step, image, version, 'migration'),
      whileRunning: waiting('Migrating', 'Migrating the database.'),
    });
    if (unfinished?.is === 'stalled' && upgrade?.backup) {
      const wayBack = `Airflow is stopped. The backup "${upgrade.backup}" holds all as it was under ${from}: a new cluster can start from it with database.restoreFrom.`;
      return { ...unfinished, reason: 'UpgradeFailed', message: `${unfinished.message} ${wayBack}` };
    }
    if (unfinished) return unfinished;
  }
  return {
    ...done('Migrated', 'The database has this version’s schema.'),
    value: schema,
    status: { version, upgrade: undefined, completed: { migration: schema } },
  };
}

function migrationPod(
  step: StepContext,
  image: AirflowImage,
  version: string,
  command: 'migration' | 'version-check',
): Promise<PodTemplate> {
  const env = [literal('PLENUM_AIRFLOW_VERSION', version)];
  // The migration publishes all the bytecode in its folder, and every pod holds that in memory. Packages bring their own.
  if (image.reference !== image.base) env.push(literal('PYTHONPYCACHEPREFIX', '/tmp/plenum-new-bytecode'));
  const base = { name: 'base', args: ['python', '-m', 'plenum_airflow', command], env };
  const pod = jobPod(podInputs(step, image), 'migration');
  return finishPod(step, mergePodTemplate(pod, { spec: { containers: [base] } }));
}
