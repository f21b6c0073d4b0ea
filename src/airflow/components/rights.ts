import type { PolicyRule } from '../../kube/objects.ts';
import { coreRule, taskRule } from '../children/service-account.ts';

/** The triggerer follows the pods and Tasks that tasks have started, and cancels abandoned Tasks. It creates nothing. */
export const triggererRules: PolicyRule[] = [
  taskRule('get', 'list', 'watch', 'patch'),
  coreRule('pods', 'get'),
  coreRule('pods/log', 'get'),
  coreRule('events', 'list', 'watch'),
];
