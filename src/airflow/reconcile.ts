import type { AirflowCluster } from '../api/airflow/cluster.ts';
import type { ControllerContext } from './engine/context.ts';
import { StepRunner, type StepResult } from './engine/step-runner.ts';
import { adminLogin } from './logins/admin-login-step.ts';
import { adminSecret } from './logins/admin-secret-step.ts';
import { backups } from './backups/step.ts';
import { cleanup } from './database/cleanup-step.ts';
import { components } from './components/step.ts';
import { dagServer } from './dags/server-step.ts';
import { dagSync } from './dags/sync-step.ts';
import { database } from './database/step.ts';
import { declared } from './declarations/step.ts';
import { dependencies } from './dependencies/step.ts';
import { resolveImage } from './upgrade/image-step.ts';
import { keys } from './keys/step.ts';
import { migration } from './upgrade/migration-step.ts';
import { plugins } from './plugins/step.ts';
import { publicAccess } from './access/step.ts';
import { taskLogs } from './logs/step.ts';

/** All that a cluster is made of: each condition, the step behind it, and what that step needs. */
export function runSteps(controller: ControllerContext, cluster: AirflowCluster): Promise<StepResult[]> {
  const steps = new StepRunner(controller, cluster);

  const release = steps.run('ImageResolved', resolveImage, {});
  const built = steps.run('DependenciesReady', dependencies, { release });
  const image = steps.run('PluginsReady', plugins, { image: built });
  const tokens = steps.run('SecuritySecretsReady', keys, {});
  const admin = steps.run('AuthSecretsReady', adminSecret, {});
  const volume = steps.run('DatabaseReady', database, {});
  const logs = steps.run('LogStorageReady', taskLogs, {});
  const server = steps.run('DAGStorageReady', dagServer, { tokens, volume });
  const schema = steps.run('MigrationReady', migration, { release, image, volume, tokens, admin });
  const serving = steps.run('ComponentsReady', components, { image, schema, logs });
  void steps.run('InitialUserReady', adminLogin, { image, admin, schema, serving });
  void steps.run('DeclarationsApplied', declared, { tokens, serving });
  void steps.run('PublicAccessReady', publicAccess, {});
  void steps.run('DAGsSynced', dagSync, { tokens, server });
  void steps.run('BackedUp', backups, { volume, schema });
  void steps.run('HistoryCleaned', cleanup, { image, schema });

  return steps.results();
}
