import type { Attached, Task } from '../../api/tasks/task.ts';
import { findCondition } from '../../kube/conditions.ts';
import { filesReasons, type FilesReason } from './reasons.ts';

export const filesCondition = 'FilesStored';

/** How far an attempt's files are on their way to the object store. */
export interface FilesStatus {
  reason: FilesReason;
  message: string;
  attached?: Attached[];
}

export const interrupted: FilesStatus = {
  reason: 'NotStored',
  message: 'The operator stopped before it could store the files, and the pod is gone.',
};

const pendingReasons: string[] = [filesReasons.Storing.name, filesReasons.StoreUnavailable.name];

export const isPending = ({ reason }: { reason: string }): boolean => pendingReasons.includes(reason);

/** Whether the latest attempt's files are yet to be stored. A status from 0.1.0 says so only in its condition. */
export function hasPendingFiles(task: Task): boolean {
  const condition = findCondition(task, filesCondition);
  return task.status?.filesPending ?? (condition !== undefined && isPending(condition));
}
