import { expect, test } from 'vitest';
import { checkPod, databasePod } from './pods.ts';

const cluster = { metadata: { name: 'demo', namespace: 'team' }, spec: { database: {} } };
const settings = { resources: {} };

test('PostgreSQL names its user, unless the platform assigns one', () => {
  const userOf = (more) => databasePod(cluster, { ...settings, ...more }).spec.securityContext.runAsUser;
  expect([userOf({}), userOf({ assignedUserIds: true })]).toEqual([999, undefined]);
});

test('a check gets the fernet key only at the first contact', () => {
  const external = { secretRef: { name: 'theirs', key: 'uri' } };
  const secretsOf = (firstContact) =>
    checkPod({ cluster, settings }, external, { firstContact }).spec.containers[0].env.flatMap(
      ({ valueFrom }) => valueFrom?.secretKeyRef.name ?? [],
    );
  expect([secretsOf(true), secretsOf(false)]).toEqual([['theirs', 'demo-fernet-key'], ['theirs']]);
});
