import { dagSourcesOf, mainSource, type DagSource } from '../../api/airflow/dags.ts';
import { durationMs } from '../../api/fields.ts';
import {
  dagServerPort,
  referencedNames,
  type SourceOrigin,
  type SourceSettings,
} from '../../programs/dag-server/protocol.ts';
import type { PolicyRule } from '../../kube/objects.ts';
import { isServing } from '../../kube/pod-state.ts';
import { parseQuantity } from '../../kube/quantity.ts';
import { networkPolicies, services } from '../../kube/resources.ts';
import { explain } from '../explain.ts';
import { applyIdentity } from '../identity.ts';
import { childMetadata, dagBucketPurpose } from '../names.ts';
import { privateTo, serviceFor } from '../network.ts';
import { done, type Outcome } from '../outcome.ts';
import type { Pass } from '../pass.ts';
import { dagServerPod } from '../pods/dag-server.ts';
import { unfinishedRollout } from '../rollout.ts';
import { provideBucket } from '../storage/provide.ts';
import { applyDeployment, finishPod, revisionAnnotation } from '../workload.ts';
import type { Volume } from './database.ts';

export interface DagServer {
  /** Of a ready pod that runs the latest spec, if there is one. */
  ip: string | undefined;
  /** The extra sources that it wasn't given, by name, and why. */
  withheld: Map<string, Outcome>;
}

export async function dagServer(pass: Pass, { volume }: { volume: Volume }): Promise<Outcome<DagServer>> {
  const { cluster, world } = pass;
  const { sources, withheld } = await prepareSources(pass);

  await Promise.all([
    applyIdentity(pass, childMetadata(cluster, 'dag-server', 'dag-server'), {
      annotations: cluster.spec.serviceAccountAnnotations?.dagServer,
      rules: readRules(sources),
    }),
    pass.apply(services, serviceFor(cluster, 'dag-server', { http: dagServerPort })),
    pass.apply(
      networkPolicies,
      privateTo(cluster, 'dag-server', {
        port: dagServerPort,
        operatorNamespace: world.settings.namespace,
      }),
    ),
  ]);
  const template = await finishPod(
    pass,
    dagServerPod(cluster, world.settings, { sources, volumeSize: volume.size }),
  );
  const deployment = await applyDeployment(pass, 'dag-server', { template, replicas: 1 });

  const pods = pass.pods('dag-server');
  const revision = template.metadata?.annotations?.[revisionAnnotation];
  const current = pods.find(
    (pod) => isServing(pod) && pod.metadata.annotations?.[revisionAnnotation] === revision,
  );
  const outcome =
    unfinishedRollout(deployment, pods, 'the DAG server') ?? done('DagServerReady', 'The DAG server is up.');
  const requeueAfterMs = [...withheld.values()][0]?.requeueAfterMs ?? outcome.requeueAfterMs;
  return { ...outcome, requeueAfterMs, value: { ip: current?.status?.podIP, withheld } };
}

/** An extra source whose bucket can't be made is left out, so that it stops no other. */
async function prepareSources(pass: Pass) {
  const sources: SourceSettings[] = [];
  const withheld: DagServer['withheld'] = new Map();
  for (const source of dagSourcesOf(pass.cluster)) {
    const { name, spec } = source;
    try {
      sources.push({
        name,
        intervalSeconds: durationMs(spec.interval) / 1000,
        maxBytes: Math.floor(parseQuantity(spec.maxSize)),
        ...(await originOf(pass, source)),
      });
    } catch (error) {
      const outcome = explain(error);
      if (!outcome || name === mainSource) throw error;
      withheld.set(name, outcome);
    }
  }
  return { sources, withheld };
}

async function originOf(
  pass: Pass,
  { name, spec: { git, s3, configMap } }: DagSource,
): Promise<SourceOrigin> {
  if (git) return { git };
  if (configMap) return { configMap };
  if (s3) return { s3: await provideBucket(pass, dagBucketPurpose(name), s3) };
  throw new Error(`The source ${name} names no origin, which its schema forbids.`);
}

/** It reads its credentials through the API at each sync, so that a rotation needs no restart. */
function readRules(sources: SourceOrigin[]): PolicyRule[] {
  const { secrets, configMaps } = referencedNames(sources);
  return Object.entries({ secrets, configmaps: configMaps })
    .filter(([, resourceNames]) => resourceNames.length > 0)
    .map(([resource, resourceNames]) => ({
      apiGroups: [''],
      resources: [resource],
      resourceNames,
      verbs: ['get'],
    }));
}
