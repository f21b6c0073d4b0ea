import { digest } from '../../kube/digest.ts';
import { messageOf } from '../../kube/errors.ts';
import { jobs } from '../../kube/resources.ts';
import { jobName, runJob, type JobRequest } from '../children/job.ts';
import { childName, serviceHost } from '../names.ts';
import { done, stalled, waiting, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import type { AirflowImage } from '../pod/base.ts';
import { podInputs } from '../pod/airflow-pod.ts';
import { jobPod } from '../components/pods.ts';
import { finishPod } from '../children/workload.ts';
import type { Admin } from './admin-secret-step.ts';

interface Needs {
  image: AirflowImage;
  admin: Admin;
  schema: string;
  serving: boolean;
}

/** Done only after a real login with what the Secret holds now. A login that Airflow refuses gets a Job to set it. */
export async function adminLogin(
  step: StepContext,
  { image, admin, schema, serving }: Needs,
): Promise<StepOutcome> {
  const { cluster, controller } = step;
  const revision = digest([admin.revision, schema]);
  const verified = {
    ...done('LoginVerified', `The login in the Secret "${childName(cluster, 'admin')}" works.`),
    status: { completed: { adminLogin: revision } },
  };
  if (cluster.status?.completed?.adminLogin === revision) return verified;
  if (!serving) return waiting('Waiting', 'Waiting for the API server, to try the admin’s login.');

  const order: JobRequest = {
    role: 'admin',
    cause: revision,
    template: await finishPod(step, jobPod(podInputs(step, image), 'admin')),
    whileRunning: waiting('SettingPassword', 'Setting the admin’s new password.'),
  };
  const ordered = step.child(jobs, jobName(step, order)) !== undefined;
  const unfinished = ordered ? await runJob(step, order) : undefined;
  if (unfinished) return unfinished;

  const { username, password } = admin;
  const accepted = await controller.podClients
    .logIn(serviceHost(cluster, 'api-server'), { username, password })
    .catch(messageOf);
  if (typeof accepted === 'string') {
    return {
      ...waiting('ApiServerUnreachable', `The admin’s login could not be tried: ${accepted}.`),
      requeueAfterMs: 1000,
    };
  }
  if (accepted) return verified;
  if (!ordered) return (await runJob(step, order)) ?? order.whileRunning;
  const message =
    'The admin’s password was set, yet Airflow refuses it. Look for authentication settings in spec.config and spec.env.';
  return { ...stalled('LoginRefused', message), requeueAfterMs: 30_000 };
}
