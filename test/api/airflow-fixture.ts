import { expect } from 'vitest';
import { startAirflow } from '../../src/airflow/controller.ts';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import { annotations, labels } from '../../src/api/labels.ts';
import { systemClock, timestamp } from '../../src/kube/clock.ts';
import { findCondition } from '../../src/kube/conditions.ts';
import { sameJson } from '../../src/kube/json.ts';
import { secretData } from '../../src/kube/objects.ts';
import * as kube from '../../src/kube/resources.ts';
import { startPlacement } from '../../src/placement/controller.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { eventually } from '../support/eventually.ts';
import { simulateWorkloads } from '../support/simulated-workloads.ts';

export const git = { repo: 'https://git.example/dags.git' };

/** A control plane on which AirflowClusters come up, with simulated pods. */
export async function startPlatform(flags = [], values = []) {
  // OpenShift has this plugin on, and it asks more rights of whoever sets an owner.
  const plane = await startControlPlane({
    values,
    flags: ['--enable-admission-plugins=OwnerReferencesPermissionEnforcement', ...flags],
  });
  const workloads = await simulateWorkloads(plane.client);
  const platform = {
    plane,
    workloads,
    operator: undefined,
    /** Starts the operator, or restarts it, with these settings over the chart's. */
    async runOperator({
      clock = systemClock,
      through = plane.operatorConnection,
      publicAccess = {},
      storeUsage,
      pythonPackage,
      ...others
    }: Record<string, any> = {}) {
      await platform.operator?.stop();
      const settings = {
        ...plane.settings,
        // So that the clusters of earlier tests hold up no rollout.
        rollout: { atOnce: 1000, timeout: '9999h' },
        ...others,
        publicAccess: { ...plane.settings.publicAccess, ...publicAccess },
      };
      platform.operator = await plane.runControllers(
        async (runtime) =>
          startAirflow(runtime, {
            settings,
            placement: await startPlacement(runtime),
            podClients: workloads.podClients,
            pythonPackage,
            storeUsage,
            // Kubernetes refuses a loopback endpoint. Tests call the port on loopback all the same.
            address: { ip: '192.0.2.1', listenOn: '127.0.0.1' },
          }),
        { clock, through },
      );
      await platform.operator.runtime.idle();
    },
    /** A cluster that is yet to be created, in a namespace of its own that enforces Pod Security `restricted`. */
    async draft(name = 'demo') {
      const enforcing = { 'pod-security.kubernetes.io/enforce': 'restricted' };
      return clusterAt(platform, { namespace: await plane.createNamespace('airflow', enforcing), name });
    },
    clusterAt: (ref) => clusterAt(platform, ref),
    async readyCluster(spec = {}) {
      const cluster = await platform.draft();
      await cluster.apply(spec);
      await cluster.reaches('Ready');
      return cluster;
    },
    async stop() {
      await Promise.all([platform.operator?.stop(), workloads.stop()]);
      await plane.stop();
    },
  };
  return platform;
}

function clusterAt(platform, ref) {
  const { client } = platform.plane;
  const { namespace } = ref;
  const childRef = (suffix) => ({ namespace, name: `${ref.name}-${suffix}` });
  let requests = 0;

  const cluster = {
    ref,
    namespace,
    childRef,
    inside: platform.workloads.inside(namespace),
    get: () => client.get(airflowClusters, ref),
    apply: (spec = {}) =>
      client.apply(airflowClusters, { metadata: ref, spec: { dags: { git }, ...spec } }, { manager: 'user' }),
    patch: (spec) => client.patch(airflowClusters, ref, { spec }),
    /** Once deleted, it stays. The operator might otherwise be done before anyone has looked. */
    holdDeletion: () =>
      client.patch(airflowClusters, ref, {
        metadata: { finalizers: ['plenum.dev/airflow', 'test.example/hold'] },
      }),
    child: (resource, suffix) => client.get(resource, childRef(suffix)),
    list: (resource, component) =>
      client.list(resource, { namespace, labelSelector: component && `${labels.component}=${component}` }),
    setSecret: (name, values) =>
      client.apply(kube.secrets, { metadata: { namespace, name }, data: secretData(values) }),
    setConfigMap: (name, data) => client.apply(kube.configMaps, { metadata: { namespace, name }, data }),

    /** Deletes it, and plays the garbage collector and the controller manager, which don't run here. */
    async remove(meanwhile = async () => {}) {
      await client.delete(airflowClusters, ref);
      await eventually(async () => {
        await meanwhile();
        const jobs = (await cluster.list(kube.jobs)).map(({ metadata }) => metadata.uid);
        for (const { metadata } of await cluster.list(kube.pods))
          if (!jobs.includes(metadata.ownerReferences?.[0].uid)) await client.delete(kube.pods, metadata);
        for (const { metadata } of await cluster.list(kube.volumeClaims))
          if (metadata.deletionTimestamp)
            await client.patch(kube.volumeClaims, metadata, { metadata: { finalizers: null } });
        expect(await cluster.get()).toBeUndefined();
      });
    },
    plenum: (...args) => platform.plane.plenum([...args, '-n', namespace]),
    sibling: (name) => clusterAt(platform, { namespace, name }),

    /** Waits for a status of the latest spec that passes `check`. */
    until: (check) =>
      eventually(
        async () => {
          const object = await cluster.get();
          expect(object.status?.observedGeneration).toBe(object.metadata.generation);
          check(object);
          return object.status;
        },
        { intervalMs: 250 },
      ),
    reaches: (phase) =>
      cluster.until((object) =>
        expect(object.status.phase, findCondition(object, 'Ready').message).toBe(phase),
      ),
    async shows(type, reason) {
      const status = await cluster.until((object) =>
        expect(findCondition(object, type)).toMatchObject({ reason }),
      );
      return { ...findCondition({ status }, type), phase: status.phase };
    },
    /** Also proves that a whole reconcile has run since the call. */
    async requestSync() {
      const request = `request-${++requests}`;
      await client.patch(airflowClusters, ref, {
        metadata: { annotations: { [annotations.syncRequest]: request } },
      });
      return cluster.until(({ status }) => expect(status.dags?.syncRequest).toBe(request));
    },

    /** The first Job of that role that has not ended. */
    runningJob: (role) =>
      eventually(async () => {
        const job = (await cluster.list(kube.jobs, role)).find(({ status }) => !status.startTime);
        expect(job).toBeDefined();
        return job;
      }),
    /** The templates of all long-lived workloads, the cleanup and tasks, by component. */
    async templates() {
      const [deployments, statefulSets, cronJobs, task] = await Promise.all([
        ...[kube.deployments, kube.statefulSets, kube.cronJobs].map((resource) => cluster.list(resource)),
        cluster.child(kube.configMaps, 'task-template'),
      ]);
      const templates = [
        ...[...deployments, ...statefulSets].map(({ spec }) => spec.template),
        ...cronJobs.map(({ spec }) => spec.jobTemplate.spec.template),
        JSON.parse(task.data['pod.json']),
      ];
      return Object.fromEntries(templates.map((it) => [it.metadata.labels[labels.component], it]));
    },
    /** The components whose templates differ once `change` has taken effect. */
    async changedBy(change) {
      const before = await cluster.templates();
      const changed = async () =>
        Object.entries(await cluster.templates())
          .filter(([component, template]) => !sameJson(template, before[component]))
          .map(([component]) => component)
          .toSorted();
      await change();
      await eventually(async () => expect(await changed()).not.toEqual([]), { intervalMs: 250 });
      await cluster.requestSync();
      await cluster.reaches('Ready');
      return changed();
    },
    /** A pod made from a component's template, as the scheduler or a ReplicaSet would. */
    async addPod(component, name, status) {
      const { metadata, spec } = (await cluster.templates())[component];
      const pod = await client.create(kube.pods, { metadata: { ...metadata, namespace, name }, spec });
      return client.patch(kube.pods, pod.metadata, { status }, 'status');
    },
  };
  return cluster;
}

/** What a backup's pod leaves in its termination message. */
export function reportOn(name: string, cause: string, finishedAt: number) {
  const backup = { name, cause, finishedAt: timestamp(finishedAt), size: 2048, airflowVersion: '3.1.8' };
  return { backup, newest: [backup], location: 's3://vault/' };
}

/** The system's clock, which a test can put forward. */
export function movableClock() {
  let offset = 0;
  const sleepers = new Map<AbortController, number>();
  const now = () => Date.now() + offset;
  return {
    now,
    monotonic: now,
    async sleep(ms, signal) {
      const alarm = new AbortController();
      sleepers.set(alarm, now() + ms);
      await systemClock.sleep(ms, signal ? AbortSignal.any([signal, alarm.signal]) : alarm.signal);
      sleepers.delete(alarm);
    },
    advance(ms) {
      offset += ms;
      for (const [alarm, due] of sleepers) if (due <= now()) alarm.abort();
    },
  };
}
