import { labels, standardLabels } from '../api/labels.ts';
import { placementPolicies, type PlacementPolicy } from '../api/placement/policy.ts';
import { NameTakenError } from '../kube/children.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Informer } from '../kube/informer.ts';
import { sameJson } from '../kube/json.ts';
import { controlledBy, controllerOf, type KubeObject } from '../kube/objects.ts';
import { resource, type Resource } from '../kube/resources.ts';
import type { Runtime } from '../kube/runtime.ts';
import { compile } from './compile.ts';

type AdmissionObject = KubeObject & { spec: object };

export interface AdmissionApi {
  policies: Resource<AdmissionObject>;
  bindings: Resource<AdmissionObject>;
}

/** The newest version of MutatingAdmissionPolicy that the cluster serves, if any. */
export async function servedAdmissionApi(client: KubeClient): Promise<AdmissionApi | undefined> {
  for (const version of ['v1', 'v1beta1']) {
    const apiVersion = `admissionregistration.k8s.io/${version}`;
    const api: AdmissionApi = {
      policies: resource(apiVersion, 'MutatingAdmissionPolicy', 'mutatingadmissionpolicies'),
      bindings: resource(apiVersion, 'MutatingAdmissionPolicyBinding', 'mutatingadmissionpolicybindings'),
    };
    if (await client.serves(api.policies)) return api;
  }
  return undefined;
}

export function admissionName({ metadata }: PlacementPolicy): string {
  return `plenum-placement-${metadata.name}`;
}

/** The MutatingAdmissionPolicy and binding of each PlacementPolicy. Its methods say whether they wrote anything. */
export class Admission {
  readonly #client: KubeClient;
  readonly #policies: Informer<AdmissionObject>;
  readonly #bindings: Informer<AdmissionObject>;

  constructor(runtime: Runtime, api: AdmissionApi) {
    const labelSelector = `${labels.managedBy}=plenum,${labels.component}=placement`;
    this.#client = runtime.client;
    this.#policies = runtime.informer(api.policies, { labelSelector });
    this.#bindings = runtime.informer(api.bindings, { labelSelector });
  }

  onChange(listener: () => void): void {
    this.#policies.onChange(listener);
    this.#bindings.onChange(listener);
  }

  async enforce(policy: PlacementPolicy): Promise<boolean> {
    const compiled = await this.#put(this.#policies, policy, compile(policy.spec));
    const bound = await this.#put(this.#bindings, policy, { policyName: admissionName(policy) });
    return compiled || bound;
  }

  async keepOnly(policies: PlacementPolicy[]): Promise<boolean> {
    const wanted = new Set(policies.map(admissionName));
    const deletions = [this.#bindings, this.#policies].flatMap((cache) =>
      cache
        .all()
        .filter((object) => isOurs(object) && !object.metadata.deletionTimestamp)
        .filter(({ metadata }) => !wanted.has(metadata.name))
        .map(({ metadata }) => this.#client.delete(cache.resource, metadata)),
    );
    return (await Promise.all(deletions)).length > 0;
  }

  /** Replaces the spec whole. Server-side apply would keep a condition that someone added by hand. */
  async #put(cache: Informer<AdmissionObject>, policy: PlacementPolicy, spec: object): Promise<boolean> {
    const name = admissionName(policy);
    const cached = cache.get({ name });
    const owned = cached && controllerOf(cached)?.uid === policy.metadata.uid;
    if (owned && sameJson(cached.spec, spec)) return false;

    const live = cached ?? (await this.#client.get(cache.resource, { name }));
    if (live && !isOurs(live)) {
      throw new NameTakenError(
        `${cache.resource.kind} ${name} already exists and is not Plenum's. Delete it, or give this policy another name.`,
      );
    }
    const metadata = {
      ...live?.metadata,
      name,
      labels: { ...live?.metadata.labels, ...standardLabels('plenum', policy.metadata.name, 'placement') },
      ownerReferences: [controlledBy(policy)],
    };
    cache.remember(await this.#client[live ? 'replace' : 'create'](cache.resource, { metadata, spec }));
    return true;
  }
}

function isOurs(object: KubeObject): boolean {
  const owner = controllerOf(object);
  return owner?.kind === placementPolicies.kind && owner.apiVersion === placementPolicies.apiVersion;
}
