import type { AirflowCluster } from '../../../api/airflow/cluster.ts';
import { defaultQueue, poolBounds, queuesOf } from '../../../api/airflow/executor.ts';
import { durationMs } from '../../../api/fields.ts';
import { labels } from '../../../api/labels.ts';
import type { PlacementRule } from '../../../api/placement/policy.ts';
import { digest } from '../../../kube/digest.ts';
import type { ConfigMap, PodTemplate } from '../../../kube/objects.ts';
import { mergePodTemplate } from '../../../kube/strategic-merge.ts';
import { applyRules, coversNamespace } from '../../../placement/rule.ts';
import { doNotDisrupt, safeToEvict } from '../kubernetes/task-pod.ts';
import { taskMetadata, warmPod, warmPodObstacle } from './pod.ts';

export const revisionLabel = 'plenum.dev/warm-revision';

type Match = Record<keyof typeof taskMetadata, Record<string, string>>;

/** What the scheduler reads; see python/plenum_airflow/executor/task_template.py. */
interface Pool {
  /** The scheduler claims only pods of this revision. */
  revision: string;
  /** The patch of a warm pod's metadata that makes it a task pod's. */
  claim: Record<keyof Match, Record<string, string | null>>;
  /** Tasks that a PlacementPolicy picks by their own labels or annotations. They need a new pod. */
  placedApart: Match[];
  /** The pool's largest size, beyond which a forecast says nothing new. */
  max: number;
  reuse: { concurrency: number; maxTasks: number; idleSeconds: number } | undefined;
}

export function fileOf(queue: string, name: string): string {
  return queue === defaultQueue ? name : `${queue}.${name}`;
}

/** The pool's files in the task template's ConfigMap, where one write reaches the operator and every scheduler. */
export function poolFiles(
  cluster: AirflowCluster,
  queue: string,
  task: PodTemplate,
  admissionRules: PlacementRule[],
): Record<string, string> {
  const { max } = poolBounds(cluster, queue);
  if (max === 0) return {};
  const obstacle = warmPodObstacle(task);
  const whose = queue === defaultQueue ? "the task pods' template" : `the template of the queue ${queue}`;
  if (obstacle)
    return { [fileOf(queue, 'no-pool.txt')]: `No pod is started ahead, because ${whose} ${obstacle}.` };

  const namespace = cluster.metadata.namespace ?? '';
  const { reuse } = queuesOf(cluster).get(queue) ?? {};
  // Admission will see the label `warm`, but the pod must be placed as one labelled `task` would be.
  const waiting = warmPod(applyRules(admissionRules, task, namespace), preloadOf(cluster, queue));
  const pod = applyRules(admissionRules, waiting, namespace);
  const revision = digest(pod);
  const annotations = task.metadata?.annotations ?? {};
  const pool: Pool = {
    revision,
    claim: {
      labels: { [labels.component]: 'task' },
      annotations: Object.fromEntries(
        [safeToEvict, doNotDisrupt].map((key) => [key, annotations[key] ?? null]),
      ),
    },
    placedApart: admissionRules.flatMap(({ match }) =>
      coversNamespace(match, namespace) ? taskSpecificPartOf(match) : [],
    ),
    max,
    reuse: reuse && {
      concurrency: reuse.concurrency,
      maxTasks: reuse.maxTasks,
      idleSeconds: durationMs(reuse.idleFor) / 1000,
    },
  };
  const labelled = mergePodTemplate(pod, { metadata: { labels: { [revisionLabel]: revision } } });
  return {
    [fileOf(queue, 'pool.json')]: JSON.stringify(pool),
    [fileOf(queue, 'warm-pod.json')]: JSON.stringify(labelled),
  };
}

export function preloadOf(cluster: AirflowCluster, queue: string): string[] {
  return [...new Set([defaultQueue, queue].flatMap((name) => queuesOf(cluster).get(name)?.preload ?? []))];
}

export function readPoolFiles(
  published: ConfigMap | undefined,
  queue: string,
): {
  template: PodTemplate | undefined;
  obstacle: string | undefined;
} {
  const template = published?.data?.[fileOf(queue, 'warm-pod.json')];
  return {
    template: template === undefined ? undefined : (JSON.parse(template) as PodTemplate),
    obstacle: published?.data?.[fileOf(queue, 'no-pool.txt')],
  };
}

function taskSpecificPartOf(match: PlacementRule['match']): Match[] {
  const part = (field: keyof Match): Record<string, string> =>
    Object.fromEntries(
      Object.entries(match[field] ?? {}).filter(([key]) => taskMetadata[field].includes(key)),
    );
  const late = { labels: part('labels'), annotations: part('annotations') };
  return Object.keys({ ...late.labels, ...late.annotations }).length > 0 ? [late] : [];
}
