import { digest } from '../../kube/digest.ts';
import type { Container, LimitRange, PodSpec, ResourceQuota } from '../../kube/objects.ts';
import { parseQuantity } from '../../kube/quantity.ts';
import { plus, type Amounts, type Needs } from '../scheduling/model.ts';

type Quantities = Record<string, string | number>;

/** In thousandths for CPU, and in whole units otherwise. `resource` may be a quota's name for it. */
export function amountOf(resource: string, quantity: string | number = 0): number {
  const value = parseQuantity(quantity) || 0;
  return /^(requests\.|limits\.)?cpu$/.test(resource) ? Math.round(value * 1000) : Math.ceil(value);
}

export function amountsOf(quantities: Quantities = {}): Amounts {
  return Object.fromEntries(
    Object.entries(quantities).map(([name, quantity]) => [name, amountOf(name, quantity)]),
  );
}

/** Admission goes by the limit in a quota's status, which follows the spec's a moment later. */
export function enforcedLimit({ spec, status }: ResourceQuota, resource: string): number {
  const limit = spec?.hard?.[resource];
  return Math.min(amountOf(resource, limit), amountOf(resource, status?.hard?.[resource] ?? limit));
}

/** What a pod will be charged, worked out as the API server does. */
export function needsOf(spec: PodSpec, quotas: ResourceQuota[], limitRanges: LimitRange[] = []): Needs {
  const requests = requestsOf(spec, limitRanges);
  const limits = total(spec, 'limits', limitRanges);
  const quota: Record<string, number> = {};
  for (const each of quotas.filter((candidate) => covers(candidate, spec, plus(requests, limits)))) {
    for (const resource of Object.keys(each.spec?.hard ?? {})) {
      const amount = charge(resource, requests, limits);
      if (amount > 0) quota[`${each.metadata.name}/${resource}`] = amount;
    }
  }
  const { nodeSelector = {}, affinity, tolerations, volumes } = spec;
  const claims = volumes?.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []);
  // Admission adds tolerations of its own, which only say how long to stay on a failed node.
  const asked = tolerations?.filter(({ key }) => !key?.startsWith('node.kubernetes.io/')) ?? [];
  return { quota, requests, nodeSelector, shape: digest([requests, nodeSelector, affinity, asked, claims]) };
}

/** What a pod takes of a node. */
export function requestsOf(spec: PodSpec, limitRanges: LimitRange[] = []): Amounts {
  return { ...total(spec, 'requests', limitRanges), pods: 1 };
}

function charge(resource: string, requests: Amounts, limits: Amounts): number {
  if (resource === 'count/pods') return 1;
  if (resource.startsWith('limits.')) return limits[resource.slice('limits.'.length)] ?? 0;
  return requests[resource.replace(/^requests\./, '')] ?? 0;
}

/** Sidecars run beside everything that starts after them; other init containers run one at a time. */
function total(spec: PodSpec, side: 'requests' | 'limits', limitRanges: LimitRange[]): Amounts {
  const of = (container: Container): Amounts => amountsOf(defaulted(container, limitRanges)[side]);
  let sidecars: Amounts = {};
  let peak: Amounts = {};
  for (const container of spec.initContainers ?? []) {
    const running = plus(sidecars, of(container));
    if (container.restartPolicy === 'Always') sidecars = running;
    peak = larger(peak, running);
  }
  const containers = larger(
    peak,
    spec.containers.map(of).reduce((a, b) => plus(a, b), sidecars),
  );
  return plus({ ...containers, ...amountsOf(spec.resources?.[side]) }, amountsOf(spec.overhead));
}

/** A container's own limit stands in for a missing request before any LimitRange is asked. */
function defaulted(
  { resources = {} }: Container,
  limitRanges: LimitRange[],
): { requests: Quantities; limits: Quantities } {
  let limits: Quantities = { ...resources.limits };
  let requests: Quantities = { ...resources.limits, ...resources.requests };
  for (const range of limitRanges.flatMap(({ spec }) => spec?.limits ?? [])) {
    if (range.type !== 'Container') continue;
    // The client's model calls this field `_default`.
    limits = { ...(range as { default?: Quantities }).default, ...limits };
    requests = { ...range.defaultRequest, ...requests };
  }
  return { requests, limits };
}

function larger(a: Amounts, b: Amounts): Amounts {
  return Object.fromEntries(
    Object.keys({ ...a, ...b }).map((key) => [key, Math.max(a[key] ?? 0, b[key] ?? 0)]),
  );
}

function covers({ spec: quota }: ResourceQuota, pod: PodSpec, asked: Amounts): boolean {
  const bestEffort = !asked.cpu && !asked.memory;
  const terminating = pod.activeDeadlineSeconds !== undefined;
  const holds: Record<string, boolean> = {
    BestEffort: bestEffort,
    NotBestEffort: !bestEffort,
    Terminating: terminating,
    NotTerminating: !terminating,
    PriorityClass: Boolean(pod.priorityClassName),
  };
  const scopes = (quota?.scopes ?? []).map((scopeName) => ({
    scopeName,
    operator: 'Exists',
    values: [] as string[],
  }));
  return [...scopes, ...(quota?.scopeSelector?.matchExpressions ?? [])].every(
    ({ scopeName, operator, values = [] }) => {
      const listed = values.includes(pod.priorityClassName ?? '');
      const exists = holds[scopeName] ?? false;
      return { In: listed, NotIn: !listed, Exists: exists, DoesNotExist: !exists }[operator] ?? false;
    },
  );
}
