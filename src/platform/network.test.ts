import { expect, test } from 'vitest';
import { platformSettings } from '../api/platform.ts';
import { mirrored, withNetworkSettings } from './network.ts';

const network = (values) => platformSettings.shape.network.parse(values);
const digest = `sha256:${'a'.repeat(64)}`;

test.each([
  ['postgres:17', 'mirror.corp/hub/library/postgres:17'],
  ['busybox', 'mirror.corp/hub/library/busybox'],
  ['index.docker.io/apache/airflow:3.1.8', 'mirror.corp/hub/apache/airflow:3.1.8'],
  [`apache/airflow:3.1.8@${digest}`, `mirror.corp/hub/apache/airflow:3.1.8@${digest}`],
  [`old.corp:5000/team/tool@${digest}`, `new.corp/team/tool@${digest}`],
  ['old.corp:5000/tool', 'new.corp/tool'],
  ['quay.io/team/tool:1', 'quay.io/team/tool:1'],
])('%s is pulled as %s', (image, expected) => {
  const imageMirrors = { 'docker.io': 'mirror.corp/hub', 'old.corp:5000': 'new.corp' };
  expect(mirrored(image, network({ imageMirrors }))).toBe(expected);
});

test('a platform that sets nothing changes no pod', () => {
  const pod = { spec: { containers: [{ name: 'main', image: 'busybox' }] } };
  expect(withNetworkSettings(pod, network({}))).toStrictEqual(pod);
});

test("a container's own variable wins, in either spelling", () => {
  const pod = { spec: { containers: [{ name: 'main', env: [{ name: 'HTTPS_PROXY', value: 'own' }] }] } };
  const [{ env }] = withNetworkSettings(pod, network({ proxy: { url: 'http://proxy:3128' } })).spec
    .containers;
  expect(env.filter(({ name }) => /^https_proxy$/i.test(name))).toEqual([
    { name: 'HTTPS_PROXY', value: 'own' },
  ]);
  expect(env).toContainEqual({ name: 'http_proxy', value: 'http://proxy:3128' });
});
