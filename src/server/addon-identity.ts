import { labels } from '../api/labels.ts';
import { addonEnv } from '../api/tasks/addon-pod.ts';
import { isFinished } from '../api/tasks/fields.ts';
import { tasks, type Task } from '../api/tasks/task.ts';
import { ApiError } from '../client/error.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Pod } from '../kube/objects.ts';
import { pods } from '../kube/resources.ts';
import { podName, tokenAudience } from '../tasks/addon-contract.ts';

interface TokenReview {
  status: {
    authenticated?: boolean;
    audiences?: string[];
    user?: { username?: string; extra?: Record<string, string[]> };
  };
}

/** The pod that `token` is bound to. */
export async function podOf(operator: KubeClient, token: string): Promise<Pod> {
  const { status } = await operator.request<TokenReview>({
    method: 'POST',
    path: '/apis/authentication.k8s.io/v1/tokenreviews',
    body: { spec: { token, audiences: [tokenAudience] } },
  });
  const claim = (name: string) => status.user?.extra?.[`authentication.kubernetes.io/${name}`]?.[0];
  const [, namespace] = /^system:serviceaccount:([^:]+):/.exec(status.user?.username ?? '') ?? [];
  const name = claim('pod-name');

  // An authenticator without audience support accepts any token, so check that ours was confirmed.
  if (status.authenticated && status.audiences?.includes(tokenAudience) && namespace && name) {
    // The API server caches token reviews, so check that the pod still exists.
    const pod = await operator.get(pods, { namespace, name });
    if (pod && pod.metadata.uid === claim('pod-uid')) return pod;
  }
  throw new ApiError(
    401,
    'Unauthorized',
    `This is not the token of a task's pod. Read the file that ${addonEnv.tokenFile} names, anew for each request.`,
  );
}

/** The task whose current attempt is `pod`. */
export async function taskOf(operator: KubeClient, { metadata }: Pod): Promise<Task> {
  const name = metadata.labels?.[labels.task];
  const task = name ? await operator.get(tasks, { namespace: metadata.namespace, name }) : undefined;
  if (task && !isFinished(task.status?.state)) {
    if (task.status?.pod === metadata.name) return task;
    if (podName(task, (task.status?.attempts ?? 0) + 1) === metadata.name) {
      throw new ApiError(
        503,
        'NotRecorded',
        'The queue has yet to record this attempt. Try again in a moment.',
      );
    }
  }
  throw new ApiError(
    403,
    'Forbidden',
    `The pod ${metadata.name} is not the current attempt of an unfinished task.`,
  );
}
