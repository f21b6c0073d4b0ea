import { ports } from '../names.ts';

/** Resolves to whether Airflow accepts the login, and throws if it doesn't answer. */
export type LogIn = (host: string, login: { username: string; password: string }) => Promise<boolean>;

export const logInOverHttp: LogIn = async (host, login) => {
  const response = await fetch(`http://${host}:${ports.apiServer}/auth/token`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(login),
    redirect: 'error',
    signal: AbortSignal.timeout(15_000),
  });
  await response.body?.cancel();
  if (!response.ok && response.status !== 401) throw new Error(`Airflow answered ${response.status}`);
  return response.ok;
};
