// The main container of a pipe's pod. The user's container has ended before it starts, and needs no shell or tool.
// It writes straight to Kubernetes, as the plan's service account.
import { sharedPath as root } from '../../api/tasks/addon-pod.ts';
import { KubeClient } from '../../kube/client.ts';
import { systemClock as clock } from '../../kube/clock.ts';
import { inClusterConnection } from '../../kube/connection.ts';
import { messageOf } from '../../kube/errors.ts';
import { collect } from './collect.ts';
import type { CollectRequest } from './protocol.ts';

try {
  const request = JSON.parse(process.argv[2] ?? '') as CollectRequest;
  console.log(await collect(request, { client: new KubeClient(inClusterConnection()), clock, root }));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
