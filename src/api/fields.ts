import { z } from 'zod';
import { keyedBy, validated } from './rules.ts';

// Fields that several kinds share. Strings and lists have maximum sizes, because CEL refuses a rule of unbounded cost.

export const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/);

export const dnsLabel = z
  .string()
  .max(63)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, 'must be lower-case letters, digits and dashes');

export const dataKey = z
  .string()
  .max(253)
  .regex(/^[-._a-zA-Z0-9]+$/);

export const nameRef = z.strictObject({ name: objectName.describe('Its name, in this namespace.') });

export const keyRef = nameRef.extend({ key: dataKey.describe('The key that holds the value.') });

export const stringMap = z.record(z.string(), z.string());

export const int32 = z
  .int()
  .min(-(2 ** 31))
  .max(2 ** 31 - 1);

export const time = z.string().meta({ format: 'date-time' });

export const duration = z
  .string()
  .max(32)
  .regex(/^([0-9]{1,6}(h|m|s|ms))+$/, 'must be a duration such as 90s, 5m or 72h');

const unitMs: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

export function durationMs(text: string): number {
  const parts = [...text.matchAll(/(\d+)(ms|h|m|s)/g)];
  return parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (unitMs[unit] ?? 0), 0);
}

export const intOrString = z.union([z.int(), z.string()]).meta({ 'x-kubernetes-int-or-string': true });

const quantityPattern = /^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$/;

export const byteSize = z.string().max(32).regex(quantityPattern, 'must be a size such as 512Mi or 10Gi');

export const quantity = z
  .union([z.int(), z.string().regex(quantityPattern, 'must be a quantity such as 500m or 2Gi')])
  .meta({ 'x-kubernetes-int-or-string': true, pattern: quantityPattern.source });

/** Any JSON object. The API server stores it unchecked, and CEL can't see into it. */
export const freeForm = z
  .record(z.string(), z.unknown())
  .meta({ 'x-kubernetes-preserve-unknown-fields': true });

export const resources = z.strictObject({
  requests: z.record(z.string(), quantity).optional().describe('What the container is sure to get.'),
  limits: z.record(z.string(), quantity).optional().describe('The most that the container may use.'),
});

const optionalKeyRef = keyRef.extend({
  optional: z.boolean().optional().describe('Leave the variable unset if the object or key is missing.'),
});

export const envVar = z
  .strictObject({
    name: z.string().min(1).max(253).describe('The name of the variable.'),
    value: z.string().optional().describe('Its value. `$(OTHER)` expands as in any container.'),
    valueFrom: z
      .strictObject({
        secretKeyRef: optionalKeyRef.optional().describe('A key of a Secret.'),
        configMapKeyRef: optionalKeyRef.optional().describe('A key of a ConfigMap.'),
        fieldRef: z
          .strictObject({
            fieldPath: z.string().describe('For example `metadata.name`.'),
            apiVersion: z.string().optional().describe('The version that the path is written in.'),
          })
          .optional()
          .describe('A field of the pod.'),
        resourceFieldRef: z
          .strictObject({
            resource: z.string().describe('For example `limits.memory`.'),
            containerName: z.string().optional().describe('Another container than this one.'),
            divisor: quantity.optional().describe('The unit of the value.'),
          })
          .optional()
          .describe('A request or limit of the container.'),
      })
      .optional()
      .describe('Where to read the value instead.'),
  })
  .meta(
    validated({
      rule: '!(has(self.value) && has(self.valueFrom))',
      message: 'give value or valueFrom, not both',
    }),
  );

export const podTemplate = z.strictObject({
  metadata: z
    .strictObject({
      labels: stringMap.optional().describe('Labels for the pod.'),
      annotations: stringMap.optional().describe('Annotations for the pod.'),
    })
    .optional()
    .describe('Labels and annotations.'),
  spec: freeForm.optional().describe('Any part of a pod spec.'),
});

export const condition = z.strictObject({
  type: z.string().describe('What the condition is about.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether it holds.'),
  reason: z.string().describe('The cause, as one word.'),
  message: z.string().describe('The cause, and what to do.'),
  observedGeneration: z.int().optional().describe('The generation that it was judged on.'),
  lastTransitionTime: time.describe('When the status last changed.'),
});

/** Spread into every kind's status. */
export const standardStatus = {
  observedGeneration: z.int().optional().describe('The generation of the spec that this status describes.'),
  conditions: z
    .array(condition)
    .optional()
    .describe('The state of each concern, `Ready` among them.')
    .meta(keyedBy('type')),
};
