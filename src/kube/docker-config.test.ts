import { expect, test } from 'vitest';
import { secretData } from './objects.ts';
import { parseImageName } from './image-name.ts';
import { basicAuthFor, dockerAuthsOf } from './docker-config.ts';

test.for([
  ['python', 'docker.io', 'library/python', 'latest'],
  ['apache/airflow:3.1.8', 'docker.io', 'apache/airflow', '3.1.8'],
  ['index.docker.io/python:3', 'docker.io', 'library/python', '3'],
  ['localhost/a', 'localhost', 'a', 'latest'],
  ['registry:5000/a/b', 'registry:5000', 'a/b', 'latest'],
  ['r.example/a:1@sha256:abc', 'r.example', 'a', 'sha256:abc'],
])('%s is read as a container runtime would', ([reference, host, path, version]) => {
  expect(parseImageName(reference)).toEqual({ host, path, version });
});

test.for([
  ['apache/airflow', 'hub'],
  ['r.example/team/a', 'team'],
  ['r.example/teammate/a', 'host'],
  ['eu.cloud.example/a', btoa('me:secret')],
  ['r.example:5000/a', undefined],
  ['r.example.org/a', undefined],
])('%s gets the most specific login that is for it', ([image, expected]) => {
  const logins = {
    'https://index.docker.io/v1/': { auth: 'hub' },
    'r.example': { auth: 'host' },
    'r.example/team/': { auth: 'team' },
    '*.cloud.example': { username: 'me', password: 'secret' },
  };
  expect(basicAuthFor(logins, parseImageName(image))).toBe(expected);
});

test('both kinds of pull Secret are read, and nothing else is', () => {
  const auths = { 'r.example': { auth: 'x' } };
  const read = (values) => dockerAuthsOf({ metadata: { name: 's' }, data: secretData(values) });
  expect(read({ '.dockerconfigjson': JSON.stringify({ auths }) })).toEqual(auths);
  expect(read({ '.dockercfg': JSON.stringify(auths) })).toEqual(auths);
  expect([read({ '.dockerconfigjson': '{' }), read({ password: 'x' })]).toEqual([undefined, undefined]);
});
