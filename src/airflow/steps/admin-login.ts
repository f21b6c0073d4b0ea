import { digest } from '../../kube/digest.ts';
import { messageOf } from '../../kube/errors.ts';
import { jobs } from '../../kube/resources.ts';
import { jobName, runJob, type JobOrder } from '../job.ts';
import { childName, serviceHost } from '../names.ts';
import { done, stalled, waiting, type Outcome } from '../outcome.ts';
import type { Pass } from '../pass.ts';
import type { AirflowImage } from '../pods/base.ts';
import { jobPod } from '../pods/components.ts';
import { finishPod } from '../workload.ts';
import type { Admin } from './admin-secret.ts';

interface Needs {
  image: AirflowImage;
  admin: Admin;
  schema: string;
  serving: boolean;
}

/** Done only after a real login with what the Secret holds now. A login that Airflow refuses gets a Job to set it. */
export async function adminLogin(pass: Pass, { image, admin, schema, serving }: Needs): Promise<Outcome> {
  const { cluster, world } = pass;
  const revision = digest([admin.revision, schema]);
  const verified = {
    ...done('LoginVerified', `The login in the Secret "${childName(cluster, 'admin')}" works.`),
    status: { completed: { adminLogin: revision } },
  };
  if (cluster.status?.completed?.adminLogin === revision) return verified;
  if (!serving) return waiting('Waiting', 'Waiting for the API server, to try the admin’s login.');

  const order: JobOrder = {
    role: 'admin',
    cause: revision,
    template: await finishPod(pass, jobPod({ cluster, settings: world.settings, image }, 'admin')),
    meanwhile: waiting('SettingPassword', 'Setting the admin’s new password.'),
  };
  const ordered = pass.child(jobs, jobName(pass, order)) !== undefined;
  const unfinished = ordered ? await runJob(pass, order) : undefined;
  if (unfinished) return unfinished;

  const { username, password } = admin;
  const accepted = await world.peers
    .logIn(serviceHost(cluster, 'api-server'), { username, password })
    .catch(messageOf);
  if (typeof accepted === 'string') {
    return {
      ...waiting('ApiServerUnreachable', `The admin’s login could not be tried: ${accepted}.`),
      requeueAfterMs: 1000,
    };
  }
  if (accepted) return verified;
  if (!ordered) return (await runJob(pass, order)) ?? order.meanwhile;
  const message =
    'The admin’s password was set, yet Airflow refuses it. Look for authentication settings in spec.config and spec.env.';
  return { ...stalled('LoginRefused', message), requeueAfterMs: 30_000 };
}
