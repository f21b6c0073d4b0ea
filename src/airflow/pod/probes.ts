import type { Probe } from '../../kube/objects.ts';
import { heartbeatFile } from './env.ts';
import type { PodPart } from './base.ts';

export const startup = { periodSeconds: 2, timeoutSeconds: 10, failureThreshold: 300 };

/** Passes while the component's main loop has turned within that time. */
function pulse(seconds: number): Probe {
  const script = `[ $(($(date +%s) - $(stat -c %Y ${heartbeatFile}))) -lt ${seconds} ]`;
  return { exec: { command: ['sh', '-c', script] }, periodSeconds: 10, timeoutSeconds: 10 };
}

export function heartbeatProbes(patienceSeconds: number): PodPart {
  return {
    container: {
      startupProbe: { ...pulse(patienceSeconds), ...startup },
      readinessProbe: { ...pulse(patienceSeconds), failureThreshold: 1 },
      livenessProbe: { ...pulse(patienceSeconds * 2), failureThreshold: 2 },
    },
  };
}
