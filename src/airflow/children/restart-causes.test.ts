import { expect, test } from 'vitest';
import { inputsAnnotation, restartCauses } from './restart-causes.ts';

function workload({ container = {}, spec = {}, metadata = {}, inputs = '{}' } = {}) {
  const containers = [{ name: 'base', image: 'airflow:1', ...container }];
  return {
    metadata: { annotations: { [inputsAnnotation]: inputs } },
    spec: { template: { metadata, spec: { containers, ...spec } } },
  };
}
const revision = (value) => ({ annotations: { 'plenum.dev/revision': value } });

test.for([
  [undefined, {}],
  ['the image of the container base', { container: { image: 'airflow:2' } }],
  ['the container proxy', { spec: { initContainers: [{ name: 'proxy' }] } }],
  [
    'the volume data and the pod’s nodeSelector',
    { spec: { volumes: [{ name: 'data' }], nodeSelector: { a: 'b' } } },
  ],
  ['the label team', { metadata: { labels: { team: 'data' } } }],
  ['its pod template', { metadata: revision('next') }],
])('names %s', ([causes, change]) => {
  expect(restartCauses(workload(), workload(change))).toBe(causes);
});

test('names at most ten causes', () => {
  const env = Array.from({ length: 13 }, (_, index) => ({ name: `V${index}`, value: 'secret' }));
  expect(restartCauses(workload(), workload({ container: { env } }))).toMatch(
    /V8, the variable V9, and 3 more$/,
  );
});

test.for([
  ['the ConfigMap "settings"', '{"ConfigMap/settings":"old"}'],
  ['its pod template', '{}'],
  ['its pod template', 'edited'],
])('names %s if the earlier digests were %s', ([causes, inputs]) => {
  const container = { envFrom: [{ configMapRef: { name: 'settings' } }] };
  const after = workload({ container, metadata: revision('2'), inputs: '{"ConfigMap/settings":"new"}' });
  expect(restartCauses(workload({ container, metadata: revision('1'), inputs }), after)).toBe(causes);
});
