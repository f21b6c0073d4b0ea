import { z } from 'zod';
import { dnsLabel, duration, envVar, resources } from '../fields.ts';
import { validated } from '../rules.ts';

/** The fields that most shippers need are checked here; Kubernetes checks the others when a pod is made. */
const sidecar = z
  .looseObject({
    name: dnsLabel
      .default('log-shipper')
      .describe('The container’s name.')
      .meta(
        validated({ rule: "self != 'base'", message: "base is Airflow's container; choose another name" }),
      ),
    image: z.string().min(1).max(512).describe('The image to run.'),
    command: z.array(z.string()).max(256).optional().describe('Replaces the image’s entrypoint.'),
    args: z.array(z.string()).max(1024).optional().describe('Arguments for the entrypoint.'),
    env: z.array(envVar).max(256).optional().describe('Environment variables.'),
    resources: resources.optional().describe('Requests and limits, in each Airflow pod.'),
  })
  .meta({ 'x-kubernetes-preserve-unknown-fields': true });

export const clusterLogging = z.strictObject({
  sidecar: sidecar
    .optional()
    .describe('A container that runs in every Airflow pod, and finds its logs in `/logs/*.jsonl`.'),
  flushTime: duration
    .default('3s')
    .describe('How long after its last line a pod that is ending keeps the sidecar running; at most 15s.')
    .meta(
      validated({
        rule: "duration(self) <= duration('15s')",
        message: 'flushTime must be at most 15s, because a pod has 30s in all to end',
      }),
    ),
});

export const workloadLogging = z.strictObject({
  level: z
    .enum(['DEBUG', 'INFO', 'WARNING', 'ERROR', 'CRITICAL'])
    .optional()
    .describe('The least severe lines that are logged. If absent, `config.logging.logging_level`, or INFO.'),
});
