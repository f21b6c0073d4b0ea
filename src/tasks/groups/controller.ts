import type { TaskGroup } from '../../api/tasks/group.ts';
import { keyOf, refOf } from '../../kube/objects.ts';
import type { Runtime } from '../../kube/runtime.ts';
import { isMemberOf, possibleGroups } from './member-task.ts';
import { GroupReconciler, type GroupCaches } from './reconciler.ts';

/** Declares the TaskGroup controller. It makes and amends Tasks; running them is the queue's job. */
export function startTaskGroups(runtime: Runtime, caches: GroupCaches): void {
  const { groups, tasks } = caches;
  const reconcilers = new Map<string | undefined, GroupReconciler>();

  function reconcilerOf(group: TaskGroup): GroupReconciler {
    const reconciler = reconcilers.get(group.metadata.uid) ?? new GroupReconciler(runtime, caches, group);
    reconcilers.set(group.metadata.uid, reconciler);
    return reconciler;
  }

  const queue = runtime.queue('task-groups', async (key) => {
    const group = groups.get(refOf(key));
    if (!group || group.metadata.deletionTimestamp) return;
    const againAt = await reconcilerOf(group).reconcile(group);
    return { requeueAfterMs: againAt === Infinity ? undefined : Math.max(0, againAt - runtime.clock.now()) };
  });

  groups.onChange(({ object, previous, current }) => {
    if (previous && previous.metadata.uid !== current?.metadata.uid)
      reconcilers.delete(previous.metadata.uid);
    queue.add(keyOf(object.metadata));
  });

  // By name and not by owner, so that a group also hears when a stranger's Task frees a name.
  tasks.onChange(({ object: task }) => {
    const { namespace, name } = task.metadata;
    for (const groupName of possibleGroups(name)) {
      const group = groups.get({ namespace, name: groupName });
      if (!group) continue;
      if (isMemberOf(group, task)) reconcilerOf(group).recordMember(name.slice(groupName.length + 1), task);
      queue.add(keyOf(group.metadata));
    }
  });
}
