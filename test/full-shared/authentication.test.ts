import { expect, test } from 'vitest';
import { caOf } from '../support/login-servers.ts';
import { ldapModes, ldapOutcome, logins } from '../support/logins.ts';

const login = logins({ executor: { celery: {} } });

test.for(ldapModes)('under Celery, LDAP with $mode gives people their groups’ roles', async (mode) => {
  expect(await login.tryLdap(mode)).toEqual(ldapOutcome(mode));
});

test('a Celery task runs while people log in through LDAP', async () => {
  const run = await login.cluster().trigger('single', `ldap-${Date.now()}`);
  expect(await run.end()).toBe('success');
});

test.for([
  { mode: 'TLS', ldaps: true },
  { mode: 'STARTTLS', ldaps: false },
])('LDAP with $mode and a wrong CA lets in the local admin alone', async ({ ldaps }) => {
  await login.useLdap({ ldaps, tls: { startTLS: !ldaps, caSecretRef: caOf('provider') } });
  expect(await login.restLogin('engineer')).toBe('refused');
  expect(await login.log()).toContain('certificate verify failed');
  expect(await login.localAdmin()).toBe('Admin');
  await login.checkSecrecy();
});

test('OIDC with a wrong CA lets in the local admin alone', async () => {
  await login.useOidc(caOf('directory'));
  const { page, visited, token } = await login.openLogin();
  await page.getByText('Sign In with oidc').click();
  await page.getByText('Invalid login').waitFor();
  expect(await token()).toBeUndefined();
  expect(visited.filter((address) => address.startsWith(login.servers().issuer))).toEqual([]);
  expect(await login.log()).toContain('certificate verify failed');
  expect(await login.localAdmin()).toBe('Admin');
  await login.checkSecrecy();
});
