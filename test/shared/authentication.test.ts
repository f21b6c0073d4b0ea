import { expect, test } from 'vitest';
import { caOf } from '../support/login-servers.ts';
import { ldapOutcome, logins, startTls } from '../support/logins.ts';

const login = logins();

test('LDAP with STARTTLS gives people their groups’ roles', async () => {
  expect(await login.tryLdap(startTls)).toEqual(ldapOutcome(startTls));
});

test('the directory lets in no empty password, no one without a role, and no second admin', async () => {
  expect(await login.restLogin('engineer', '')).toBe('refused');
  expect(await login.restLogin('visitor')).toBe('refused');
  expect(await login.restLogin('admin')).toBe('refused');
});

test('roles follow the directory’s groups at each login', async () => {
  expect(await login.restLogin('analyst')).toBe('Viewer');
  await login.servers().changeGroup('engineers', 'add', 'analyst');
  expect(await login.restLogin('analyst')).toBe('Op');
  await login.servers().changeGroup('engineers', 'delete', 'analyst');
  expect(await login.restLogin('analyst')).toBe('Viewer');
  await login.checkSecrecy();
});

test('a directory’s password opens the UI', async () => {
  const { page, token } = await login.openLogin();
  await page.locator('#username').fill('engineer');
  await page.locator('#password').fill('engineer-password');
  await page.locator('#password').press('Enter');
  await page.waitForURL(`${login.url()}/dags`, { waitUntil: 'commit' });
  expect(await login.roleOf((await token())!.value)).toBe('Op');
});

test('OIDC login through the TLS ingress stays on https, and lets in only people with a role', async () => {
  await login.useOidc(caOf('provider'));
  const { page, visited, token } = await login.openLogin();
  async function signIn(subject: string) {
    await page.context().clearCookies();
    await page.goto(`${login.url()}/auth/login/?next=/dags`);
    await page.getByText('Sign In with oidc').click();
    await page.locator('[name=login]').fill(subject);
    await page.locator('[name=password]').fill('any');
    await page.getByRole('button', { name: 'Sign-in' }).click();
    await page.getByRole('button', { name: 'Continue' }).click();
  }

  await signIn('id-2');
  await page.getByText('another account has this name').waitFor();
  expect(await token()).toBeUndefined();
  await signIn('id-3');
  await page.getByText('groups has a role here').waitFor();
  expect(await token()).toBeUndefined();

  await signIn('id-1');
  await page.getByRole('link', { name: 'gated' }).first().waitFor();
  expect(page.url()).toBe(`${login.url()}/dags`);
  expect(await token()).toMatchObject({ secure: true });
  expect(await login.roleOf((await token())!.value)).toBe('Op');
  expect(visited).toContainEqual(expect.stringContaining('/auth/oauth-authorized/oidc?code='));
  expect(visited.filter((address) => !address.startsWith('https://'))).toEqual([]);

  expect(await login.localAdmin()).toBe('Admin');
  expect(await login.restLogin('engineer')).toBe('refused');
  await login.checkSecrecy();
});
