import { expect, test } from 'vitest';
import { unplaced } from '../../../test/support/unplaced.ts';
import { airflowClusters } from '../../api/airflow/cluster.ts';
import { buildNodes } from './nodes.ts';

const nodesOf = (spec: object) =>
  buildNodes(
    {
      metadata: { name: 'demo', namespace: 'team' },
      spec: airflowClusters.spec.parse({ dags: { git: { repo: 'https://git.example/dags.git' } }, ...spec }),
    },
    unplaced,
  );
const on = (nodeSelector: object) => ({ podTemplate: { spec: { nodeSelector } } });
const among = (...terms: string[][]) => {
  const nodeSelectorTerms = terms.map((values) => ({
    matchExpressions: [{ key: 'kubernetes.io/arch', operator: 'In', values }],
  }));
  const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
  return { podTemplate: { spec: { affinity: { nodeAffinity } } } };
};
const arm = on({ 'kubernetes.io/arch': 'arm64', pool: 'airflow' });

test('one kind of pod that names an architecture decides it, and leaves the choice of node to the platform', () => {
  for (const executor of [{ kubernetes: arm }, { celery: { workerGroups: { big: arm } } }]) {
    const { architecture, spec } = nodesOf({ executor });
    expect([architecture, spec.nodeSelector]).toEqual(['arm64', undefined]);
  }
});

test('node affinity names an architecture only if it allows no other', () => {
  expect(nodesOf(among(['arm64'], ['arm64'])).architecture).toBe('arm64');
  expect(nodesOf(among(['arm64'], ['amd64'])).architecture).toBeUndefined();
});

test('with none named, the build runs on the cluster’s own nodes', () => {
  expect(nodesOf(on({ pool: 'graviton' }))).toEqual({ spec: { nodeSelector: { pool: 'graviton' } } });
});

test('two architectures are refused', () => {
  const spec = { ...on({ 'kubernetes.io/arch': 'amd64' }), components: { triggerer: arm } };
  expect(() => nodesOf(spec)).toThrow('placed on amd64 and arm64');
});
