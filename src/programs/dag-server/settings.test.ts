import { expect, test } from 'vitest';
import { referencedNames } from './protocol.ts';
import { readSettings } from './settings.ts';

const limits = { intervalSeconds: 60, maxBytes: 1024 };
const gate = {
  enabled: true,
  timeoutSeconds: 600,
  tests: 'pytest',
  testsUseConnections: false,
  maxRemovedDags: 0,
};
const sources = [
  {
    name: 'dags',
    ...limits,
    git: {
      repo: 'git@host:dags',
      ref: 'main',
      subPath: 'dags',
      include: ['dbt'],
      requirementsPath: 'requirements.txt',
      authSecretRef: { name: 'key' },
      knownHostsConfigMapRef: { name: 'hosts' },
      caSecretRef: { name: 'ca', key: 'ca.crt' },
    },
  },
  { name: 'team-b', ...limits, s3: { bucket: 'b', forcePathStyle: false, caSecretRef: { name: 'ca' } } },
  { name: 'team-c', ...limits, configMap: { name: 'files' }, gate },
];
const env = {
  PLENUM_NAMESPACE: 'default',
  PLENUM_DATABASE_URI: 'postgresql://db/airflow',
  PLENUM_READ_TOKEN: 'read',
  PLENUM_GATE_TOKEN: 'gate',
  PLENUM_CONTROL_TOKEN: 'control',
  PLENUM_SOURCES: JSON.stringify(sources),
  PLENUM_STORE_MAX_BYTES: '2048',
};

test('sources arrive as they were written', () => {
  expect(readSettings(env).sources).toEqual(sources);
});

test.each([
  ['PLENUM_READ_TOKEN', ' '],
  ['PLENUM_GATE_TOKEN', ''],
  ['PLENUM_STORE_MAX_BYTES', '1Gi'],
  ['PLENUM_SOURCES', '['],
  ['PLENUM_SOURCES', '[{"name": "dags"}]'],
  ['PLENUM_SOURCES', JSON.stringify([sources[2], sources[2]])],
])('a bad %s is named', (name, value) => {
  expect(() => readSettings({ ...env, [name]: value })).toThrow(name);
});

test('the Role must name each Secret and ConfigMap that the sources refer to', () => {
  expect(referencedNames(sources)).toEqual({ secrets: ['ca', 'key'], configMaps: ['files', 'hosts'] });
});
