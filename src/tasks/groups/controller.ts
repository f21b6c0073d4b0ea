import type { TaskGroup } from '../../api/tasks/group.ts';
import { keyOf, refOf } from '../../kube/objects.ts';
import type { Runtime } from '../../kube/runtime.ts';
import { isMemberOf, possibleGroups } from './member.ts';
import { Supervisor, type GroupCaches } from './supervisor.ts';

/** Declares the TaskGroup controller. It makes and amends Tasks; running them is the queue's job. */
export function startTaskGroups(runtime: Runtime, caches: GroupCaches): void {
  const { groups, tasks } = caches;
  const supervisors = new Map<string | undefined, Supervisor>();

  function supervisorOf(group: TaskGroup): Supervisor {
    const supervisor = supervisors.get(group.metadata.uid) ?? new Supervisor(runtime, caches, group);
    supervisors.set(group.metadata.uid, supervisor);
    return supervisor;
  }

  const queue = runtime.queue('task-groups', async (key) => {
    const group = groups.get(refOf(key));
    if (!group || group.metadata.deletionTimestamp) return;
    const againAt = await supervisorOf(group).turn(group);
    return { requeueAfterMs: againAt && Math.max(0, againAt - runtime.clock.now()) };
  });

  groups.onChange(({ object, previous, current }) => {
    if (previous && previous.metadata.uid !== current?.metadata.uid)
      supervisors.delete(previous.metadata.uid);
    queue.add(keyOf(object.metadata));
  });

  // By name and not by owner, so that a group also hears when a stranger's Task frees a name.
  tasks.onChange(({ object: task }) => {
    const { namespace, name } = task.metadata;
    for (const groupName of possibleGroups(name)) {
      const group = groups.get({ namespace, name: groupName });
      if (!group) continue;
      if (isMemberOf(group, task)) supervisorOf(group).witness(name.slice(groupName.length + 1), task);
      queue.add(keyOf(group.metadata));
    }
  });
}
