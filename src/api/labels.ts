export const labels = {
  name: 'app.kubernetes.io/name',
  instance: 'app.kubernetes.io/instance',
  component: 'app.kubernetes.io/component',
  managedBy: 'app.kubernetes.io/managed-by',
  cluster: 'plenum.dev/cluster',
  workerGroup: 'plenum.dev/worker-group',
  task: 'plenum.dev/task',
  group: 'plenum.dev/group',
} as const;

export const annotations = {
  /** Set it to a new value to have a cluster's DAGs synced now. */
  syncRequest: 'plenum.dev/sync-request',
  /** Set it to a new value to have a cluster backed up now. */
  backupRequest: 'plenum.dev/backup-request',
} as const;

/** Keeps a task's pod, and so its result, until the Task's status holds it. */
export const resultFinalizer = 'plenum.dev/task-result';

/** The labels on everything that Plenum makes. */
export function standardLabels(name: string, instance: string, component: string): Record<string, string> {
  return {
    [labels.name]: name,
    [labels.instance]: instance,
    [labels.component]: component,
    [labels.managedBy]: 'plenum',
  };
}

export function componentOf({ metadata }: { metadata: { labels?: Record<string, string> } }): string {
  return metadata.labels?.[labels.component] ?? '';
}
