import { randomBytes } from 'node:crypto';
import { timestamp } from '../../kube/clock.ts';
import { hasStatus } from '../../kube/errors.ts';
import { controlledBy, type Pod, type PodTemplate } from '../../kube/objects.ts';
import { hasFinished, type ContainerStatus } from '../../kube/pod-state.ts';
import { pods } from '../../kube/resources.ts';
import type { StepContext } from '../engine/context.ts';
import { Halt } from '../engine/outcome.ts';
import { childName } from '../names.ts';
import { unavailable } from './delays.ts';
import { gateReasons } from './reasons.ts';

/** What the operator notes on a pod, so that its own restart loses nothing. */
const notes = {
  environment: 'plenum.dev/check-environment',
  check: 'plenum.dev/check',
  assignedAt: 'plenum.dev/check-assigned-at',
  lastFailure: 'plenum.dev/check-last-failure',
};

export function noteOf({ metadata }: Pod, note: keyof typeof notes): string | undefined {
  return metadata.annotations?.[notes[note]];
}

/** What a check runs on. */
export interface Bench {
  template: PodTemplate;
  /** A digest of all but the files that can decide it. */
  environment: string;
  newPackages: boolean;
}

/** One reconcile's view of a cluster's gate pods. A pod runs one check, since a candidate's code may leave anything behind. */
export class GatePods {
  readonly #step: StepContext;
  readonly #unclaimed: Set<Pod>;

  constructor(step: StepContext) {
    this.#step = step;
    this.#unclaimed = new Set(step.pods('gate').filter(({ metadata }) => !metadata.deletionTimestamp));
  }

  /** Keeps the check's pod, if it has one. */
  keep(check: string, environment?: string): Pod | undefined {
    return this.#claim(
      (pod) => noteOf(pod, 'check') === check && (!environment || noteOf(pod, 'environment') === environment),
    );
  }

  async start(check: string, bench: Bench, lastFailure?: string): Promise<Pod> {
    const { client, clock, pods: cache } = this.#step.controller;
    const annotations = {
      [notes.check]: check,
      [notes.assignedAt]: timestamp(clock.now()),
      ...(lastFailure && { [notes.lastFailure]: lastFailure }),
    };
    const standby = this.#claimStandby(bench);
    if (!standby || hasEnded(standby)) return this.#create(bench, annotations);
    return cache.remember(await client.patch(pods, standby.metadata, { metadata: { annotations } }));
  }

  /** Has a pod that has imported Airflow wait for the next check. */
  async standBy(bench: Bench): Promise<void> {
    if (!this.#claimStandby(bench)) await this.#create(bench, {});
  }

  async remove({ metadata }: Pod): Promise<void> {
    await this.#step.controller.client.delete(pods, metadata, { preconditions: { uid: metadata.uid } });
  }

  async removeTheRest(): Promise<void> {
    await Promise.all([...this.#unclaimed].map((pod) => this.remove(pod)));
  }

  #claimStandby({ environment }: Bench): Pod | undefined {
    return this.#claim((pod) => !noteOf(pod, 'check') && noteOf(pod, 'environment') === environment);
  }

  #claim(fits: (pod: Pod) => boolean): Pod | undefined {
    const pod = [...this.#unclaimed].find(fits);
    if (pod) this.#unclaimed.delete(pod);
    return pod;
  }

  async #create({ template, environment }: Bench, annotations: Record<string, string>): Promise<Pod> {
    const { cluster, controller } = this.#step;
    const metadata = {
      ...template.metadata,
      namespace: cluster.metadata.namespace,
      name: `${childName(cluster, 'gate')}-${randomBytes(3).toString('hex')}`,
      ownerReferences: [controlledBy(cluster)],
      annotations: { ...template.metadata?.annotations, ...annotations, [notes.environment]: environment },
    };
    try {
      return controller.pods.remember(
        await controller.client.create(pods, { metadata, spec: template.spec }),
      );
    } catch (error) {
      if (!hasStatus(error, 400, 403, 422)) throw error;
      // Without the random name, so that the status stays the same from one try to the next.
      const message = error.message.replaceAll(metadata.name, childName(cluster, 'gate'));
      if (message.includes('exceeded quota'))
        controller.events.record(cluster, {
          type: 'Warning',
          reason: gateReasons.FailedCreate.name,
          message,
        });
      throw new Halt(unavailable(`Kubernetes refuses its pod: ${message}`));
    }
  }
}

export function baseState({ status }: Pod): ContainerStatus['state'] {
  return status?.containerStatuses?.find(({ name }) => name === 'base')?.state;
}

/** A sidecar may outlive the check. */
export function hasEnded(pod: Pod): boolean {
  return hasFinished(pod) || baseState(pod)?.terminated !== undefined;
}
