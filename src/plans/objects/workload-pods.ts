import type { KubeClient } from '../../kube/client.ts';
import { tolerate } from '../../kube/errors.ts';
import { selectorFor, type Deployment, type KubeObject } from '../../kube/objects.ts';
import { podProblem } from '../../kube/pod-problem.ts';
import { pods } from '../../kube/resources.ts';

/** A sentence to append, on what ails a workload's pods. It is empty if nothing does, or the account may not see them. */
export async function podProblemOf(account: KubeClient, workload: KubeObject): Promise<string> {
  if (!/^(apps|batch)\//.test(workload.apiVersion ?? '')) return '';
  const labelSelector = selectorFor((workload as Deployment).spec?.selector?.matchLabels ?? {});
  if (!labelSelector) return '';
  const page = await account
    .listPage(pods, { namespace: workload.metadata.namespace, labelSelector, limit: 20 })
    .catch(tolerate(403));
  const trouble = page?.items.map(podProblem).find(Boolean);
  return trouble ? ` ${trouble.message}` : '';
}
