import type { z } from 'zod';
import { labels } from '../../api/labels.ts';
import { findCondition } from '../../kube/conditions.ts';
import { digest } from '../../kube/digest.ts';
import { controllerOf, selectorFor, type Job, type Pod, type PodTemplate } from '../../kube/objects.ts';
import { podProblem } from '../../kube/pod-problem.ts';
import { jobs, pods } from '../../kube/resources.ts';
import { childName, labelsOf, type Component } from '../names.ts';
import { stalled, type StepOutcome } from '../engine/outcome.ts';
import type { StepContext } from '../engine/context.ts';
import { podsProblem } from './rollout.ts';

type JobRole = Exclude<Component, 'config'>;

export const jobTtlSeconds = 600;

export function jobState(job: Job): 'running' | 'succeeded' | 'failed' {
  if (job.status?.succeeded) return 'succeeded';
  return findCondition(job, 'Failed')?.status === 'True' ? 'failed' : 'running';
}

export function jobPods(step: StepContext, role: JobRole, job: Job): Pod[] {
  return step.pods(role).filter((pod) => controllerOf(pod)?.uid === job.metadata.uid);
}

/** The watch of pods can be behind that of Jobs, and a Job that has ended is judged by what its pod said. */
export async function refreshJobPods(step: StepContext, role: JobRole, job: Job): Promise<void> {
  const { cluster, controller } = step;
  const state = jobState(job);
  const ending = state === 'succeeded' ? 'Succeeded' : 'Failed';
  if (state === 'running' || jobPods(step, role, job).some(({ status }) => status?.phase === ending)) return;
  const labelSelector = selectorFor(labelsOf(cluster, role));
  for (const pod of await controller.client.list(pods, {
    namespace: cluster.metadata.namespace,
    labelSelector,
  }))
    controller.pods.remember(pod);
}

/** The termination message of a pod's main container. */
export function terminationMessage({ status }: Pod): string {
  return (
    status?.containerStatuses?.find(({ state }) => state?.terminated?.message)?.state?.terminated?.message ??
    ''
  );
}

/** The JSON that a pod left in its termination message, if that has this shape. */
export function reportOf<Report>(pod: Pod, shape: z.ZodType<Report>): Report | undefined {
  try {
    return shape.parse(JSON.parse(terminationMessage(pod)));
  } catch {
    return undefined;
  }
}

/** Why a Job failed, in its pod's words where that still exists. */
export function jobFailure(step: StepContext, role: JobRole, job: Job): string {
  const trouble = jobPods(step, role, job).map(podProblem).findLast(Boolean);
  const cause = trouble?.message ?? findCondition(job, 'Failed')?.message ?? '';
  const { name, namespace } = step.cluster.metadata;
  return `The Job ${job.metadata.name} failed. ${cause} See \`plenum logs ${name} ${role} -n ${namespace}\`.`;
}

export interface JobRequest {
  role: JobRole;
  /** What makes this run necessary. Another cause is another Job. */
  cause: string;
  template: PodTemplate;
  whileRunning: StepOutcome;
}

/** A Job can't be changed, so its name holds a digest of its pod: a mended spec makes a new one. */
export function jobName(
  { cluster }: StepContext,
  { role, cause, template }: Omit<JobRequest, 'whileRunning'>,
): string {
  return `${childName(cluster, role)}-${digest([cause, template], 6)}`;
}

/** Finds or makes the order's Job, and deletes the others of its role. */
export async function startJob(
  step: StepContext,
  order: Omit<JobRequest, 'whileRunning'>,
  limits = { backoffLimit: 2, ttlSecondsAfterFinished: jobTtlSeconds },
): Promise<Job> {
  const { cluster, controller } = step;
  const { role, template } = order;
  const name = jobName(step, order);
  await controller.children.prune(
    cluster,
    ({ kind, metadata }) =>
      kind === jobs.kind && metadata.labels?.[labels.component] === role && metadata.name !== name,
  );
  const metadata = { name, labels: labelsOf(cluster, role) };
  const job = step.child(jobs, name) ?? (await step.apply(jobs, { metadata, spec: { ...limits, template } }));
  await refreshJobPods(step, role, job);
  return job;
}

/** Runs a pod to its end. Returns nothing once it has succeeded, and until then why not. */
export async function runJob(step: StepContext, order: JobRequest): Promise<StepOutcome | undefined> {
  const { role, whileRunning } = order;
  const job = await startJob(step, order);
  switch (jobState(job)) {
    case 'succeeded':
      return undefined;
    case 'failed':
      return stalled(
        'JobFailed',
        `${jobFailure(step, role, job)} It is tried again in 10 minutes, or when you delete it.`,
      );
    case 'running':
      return podsProblem(jobPods(step, role, job)) ?? whileRunning;
  }
}
