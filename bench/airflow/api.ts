import { kubeconfigConnection } from '../../src/kube/connection.ts';
import type { Ref } from '../../src/kube/objects.ts';
import { forwardPort, podBehind } from '../../src/kube/port-forward.ts';
import type { Bench } from '../benchmark.ts';
import { poll } from '../waiting.ts';

export type AirflowApi = <T>(
  bench: Bench,
  method: string,
  path: string,
  body?: object,
  headers?: Record<string, string>,
) => Promise<T>;

/** Airflow's REST API as an admin, until the bench's signal aborts. With no login, everyone is one. */
export async function connect(
  bench: Bench,
  service: Ref,
  login?: { username: string; password: string },
): Promise<AirflowApi> {
  const connection = await kubeconfigConnection({ path: bench.cluster.kubeconfig });
  const target = await poll(bench, 250, () => podBehind(bench.client, service, 8080));
  // A broken tunnel shows as the failure of its request.
  const forward = await forwardPort(connection, { target: async () => target, onError: () => undefined });
  bench.signal.addEventListener('abort', forward.close);

  const sendAs =
    (identity: Record<string, string>): AirflowApi =>
    async <T>({ signal }: Bench, method: string, path: string, body?: object, headers = {}) => {
      const response = await fetch(`http://127.0.0.1:${forward.port}${path}`, {
        method,
        headers: { 'content-type': 'application/json', ...identity, ...headers },
        body: body && JSON.stringify(body),
        signal,
      });
      const text = await response.text();
      if (!response.ok)
        throw new Error(`${method} ${path} answered ${response.status}: ${text.slice(0, 200)}`);
      return JSON.parse(text) as T;
    };

  const { access_token } = await poll(bench, 250, () =>
    sendAs({})<{ access_token: string }>(bench, login ? 'POST' : 'GET', '/auth/token', login),
  );
  return sendAs({ authorization: `Bearer ${access_token}` });
}
