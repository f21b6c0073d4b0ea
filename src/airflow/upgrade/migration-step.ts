import { digest } from '../../kube/digest.ts';
import type { PodTemplate } from '../../kube/objects.ts';
import { mergePodTemplate } from '../../kube/strategic-merge.ts';
import { runJob } from '../children/job.ts';
import { finishPod } from '../children/revision.ts';
import { applyServiceAccount } from '../children/service-account.ts';
import type { StepContext } from '../engine/context.ts';
import { done, waiting, type StepOutcome } from '../engine/outcome.ts';
import type { Admin } from '../logins/admin-secret-step.ts';
import { childMetadata } from '../names.ts';
import { podInputs } from '../pod/airflow-pod.ts';
import { literal, type AirflowImage } from '../pod/base.ts';
import { jobPod } from '../pod/job-pod.ts';
import { stepReasons } from '../reasons.ts';
import { prepareUpgrade, type UpgradeNeeds } from './prepare.ts';
import { applyPythonPackage } from './python-config-maps.ts';
import { migrationReasons } from './reasons.ts';
import { migratedVersion, type Release } from './release.ts';
import { trialPod } from './trial.ts';

interface Needs extends UpgradeNeeds {
  release: Release;
  image: AirflowImage;
  admin: Admin;
}

/**
 * Migrates once for each base image and database. Extra packages don't count, because the build pins the Airflow
 * packages that have tables. Its value is a digest that identifies the migrated schema.
 */
export async function migration(step: StepContext, needs: Needs): Promise<StepOutcome<string>> {
  const { cluster } = step;
  const { release, image, database } = needs;
  // This is the first Airflow pod, so what all of them mount is applied here.
  await applyPythonPackage(step);
  await applyServiceAccount(step, childMetadata(cluster, 'jobs', 'config'));

  const { upgrade, completed } = cluster.status ?? {};
  const from = migratedVersion(cluster) ?? release.version;
  // Until the packages are built on a new base, the last good image keeps running.
  const isBuilt = image.base === release.image;
  if (!isBuilt && upgrade) return waiting(stepReasons.Waiting, 'Waiting for DependenciesReady.');
  const version = isBuilt ? release.version : from;

  if (version !== from) {
    const trial = await trialPod(step, image, version);
    const unprepared = await prepareUpgrade(step, needs, { from, to: version, trial });
    if (unprepared) return unprepared;
  }

  const schema = digest([image.base, database.id]);
  // After an abandoned upgrade the old version's migration runs again, to prove that it can still use the schema.
  if (completed?.migration !== schema || upgrade?.backup) {
    const unfinished = await runJob(step, {
      role: 'migration',
      cause: digest([schema, upgrade?.backup]),
      template: await migrationPod(step, needs, version),
      whileRunning: waiting(migrationReasons.Migrating, 'Migrating the database.'),
    });
    if (unfinished?.is === 'stalled' && upgrade?.backup) {
      const remedy = `Airflow is stopped. The backup "${upgrade.backup}" holds all as it was under ${from}: a new cluster can start from it with database.restoreFrom.`;
      return {
        ...unfinished,
        reason: migrationReasons.UpgradeFailed,
        message: `${unfinished.message} ${remedy}`,
      };
    }
    if (unfinished) return unfinished;
  }
  return {
    ...done(migrationReasons.Migrated, 'The database has this version’s schema.'),
    value: schema,
    status: { version, upgrade: undefined, completed: { migration: schema } },
  };
}

function migrationPod(step: StepContext, { image, admin }: Needs, version: string): Promise<PodTemplate> {
  const env = [literal('PLENUM_AIRFLOW_VERSION', version)];
  if (step.cluster.spec.version) env.push(literal('PLENUM_VERSION_IS_CHOSEN', 'true'));
  // The migration uploads its bytecode folder, and every pod holds that in memory. A built image has its own bytecode,
  // so its migration starts from an empty folder.
  if (image.reference !== image.base) env.push(literal('PYTHONPYCACHEPREFIX', '/tmp/plenum-new-bytecode'));
  const pod = jobPod(podInputs(step, image), 'migration', admin.env);
  return finishPod(step, mergePodTemplate(pod, { spec: { containers: [{ name: 'base', env }] } }));
}
