import { expect, test } from 'vitest';
import { loginPart } from './pod.ts';

test('a cluster with only local users gets nothing', () => {
  expect(loginPart({ spec: {} })).toEqual({});
});

test("the directory's password comes from its Secret, and Kubernetes expands nothing in the settings", () => {
  const ldap = { url: 'ldaps://directory.example', baseDn: 'ou=$(HOME)', bindSecretRef: { name: 'bind' } };
  const [settings, ...credentials] = loginPart({ spec: { authentication: { ldap } } }).container.env;
  expect(settings.value).toContain('ou=$$(HOME)');
  expect(credentials.map(({ valueFrom }) => valueFrom.secretKeyRef)).toEqual([
    { name: 'bind', key: 'username' },
    { name: 'bind', key: 'password' },
  ]);
});
