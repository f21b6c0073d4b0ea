import type { Probe } from '../../kube/objects.ts';
import type { PodPart } from './base.ts';
import { heartbeatFile } from './env.ts';

export const startup = { periodSeconds: 2, timeoutSeconds: 10, failureThreshold: 300 };

/** Passes if the component's main loop has touched the heartbeat file within that time. */
function heartbeatProbe(seconds: number): Probe {
  const script = `[ $(($(date +%s) - $(stat -c %Y ${heartbeatFile}))) -lt ${seconds} ]`;
  return { exec: { command: ['sh', '-c', script] }, periodSeconds: 10, timeoutSeconds: 10 };
}

export function heartbeatProbes(maxAgeSeconds: number): PodPart {
  return {
    container: {
      startupProbe: { ...heartbeatProbe(maxAgeSeconds), ...startup },
      readinessProbe: { ...heartbeatProbe(maxAgeSeconds), failureThreshold: 1 },
      livenessProbe: { ...heartbeatProbe(maxAgeSeconds * 2), failureThreshold: 2 },
    },
  };
}
