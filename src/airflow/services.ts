import type { PlatformSettings } from '../api/platform.ts';
import type { Informer } from '../kube/informer.ts';
import type { ResourceQuota } from '../kube/objects.ts';
import { resourceQuotas } from '../kube/resources.ts';
import type { Runtime } from '../kube/runtime.ts';
import { Confinement } from './confinement/controller.ts';
import { httpDagServerClient, type DagServerClient } from './dags/client.ts';
import { DagServerWatches } from './dags/watches.ts';
import { Declarations, declareOverHttp, type Declare } from './declarations/client.ts';
import { startBuilds, type Builds } from './dependencies/builds.ts';
import { logInOverHttp, type LogIn } from './logins/client.ts';

/** The operator's calls to a cluster's own pods. Each throws if the pod doesn't answer. */
export interface PodClients extends DagServerClient {
  logIn: LogIn;
  declare: Declare;
}

export const httpPodClients: PodClients = {
  ...httpDagServerClient,
  logIn: logInOverHttp,
  declare: declareOverHttp,
};

/** What single features keep between reconciles. reconcile.ts hands each to the step that owns it. */
export interface FeatureServices {
  /** Absent if the platform has no registry. */
  builds: Builds | undefined;
  confinement: Confinement;
  dagServers: DagServerWatches;
  declarations: Declarations;
  logIn: LogIn;
  quotas: Informer<ResourceQuota>;
  unservedQueues: DagServerClient['unservedQueues'];
}

export function startServices(
  runtime: Runtime,
  settings: PlatformSettings,
  podClients: PodClients,
  wake: (cluster: string) => void,
): FeatureServices {
  return {
    builds: startBuilds(runtime, settings, wake),
    confinement: new Confinement(runtime, settings, wake),
    dagServers: new DagServerWatches(runtime, podClients, wake),
    declarations: new Declarations(runtime.clock, podClients.declare),
    logIn: podClients.logIn,
    quotas: runtime.informer(resourceQuotas),
    unservedQueues: podClients.unservedQueues,
  };
}
