import { expect, test } from 'vitest';
import { warmPodObstacle } from './pod.ts';

test('a variable from a task’s own metadata, in any container, rules out starting ahead', () => {
  const reading = (fieldPath) => {
    const env = [{ name: 'WHO', valueFrom: { fieldRef: { fieldPath } } }];
    return warmPodObstacle({
      spec: { containers: [{ name: 'base' }], initContainers: [{ name: 'shipper', env }] },
    });
  };
  expect(reading("metadata.labels['dag_id']")).toContain('WHO');
  expect(reading("metadata.annotations['run_id']")).toContain('WHO');
  expect(reading('metadata.name')).toBeUndefined();
});
