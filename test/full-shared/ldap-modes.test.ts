// With a pod for each task. authentication.test.ts has the same under Celery.
import { expect, test } from 'vitest';
import { ldapModes, ldapOutcome, logins } from '../support/logins.ts';

const login = logins();

test.for(ldapModes)('LDAP with $mode gives people their groups’ roles', async (mode) => {
  expect(await login.tryLdap(mode)).toEqual(ldapOutcome(mode));
});
