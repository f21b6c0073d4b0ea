import type { PolicyRule } from '../../kube/objects.ts';
import { coreRule, taskRule } from '../children/service-account.ts';

/** The triggerer follows the pods and Tasks that tasks have started, and ends those that are abandoned. It creates nothing. */
export const triggererRules: PolicyRule[] = [
  taskRule('get', 'list', 'watch', 'patch'),
  coreRule('pods', 'get', 'list', 'watch', 'delete'),
  coreRule('pods/log', 'get'),
  coreRule('events', 'list', 'watch'),
];
