import type { PolicyRule } from '../../kube/objects.ts';
import { coreRule } from '../children/service-account.ts';

const onTasks = (...verbs: string[]): PolicyRule => ({
  apiGroups: ['plenum.dev'],
  resources: ['tasks'],
  verbs,
});

/** What a task's code may do, in a pod of its own or on a Celery worker: TaskOperator's and KubernetesPodOperator's calls. */
export const taskRules: PolicyRule[] = [
  onTasks('create', 'get', 'list', 'watch', 'patch'),
  coreRule('pods', 'create', 'get', 'list', 'patch', 'delete'),
  coreRule('pods/log', 'get'),
  coreRule('events', 'list'),
];

/** It follows what tasks have started and cancels abandoned Tasks, but creates nothing. */
export const triggererRules: PolicyRule[] = [
  onTasks('get', 'list', 'watch', 'patch'),
  coreRule('pods', 'get'),
  coreRule('pods/log', 'get'),
  coreRule('events', 'list', 'watch'),
];
