import { Agent, request, type RequestOptions } from 'node:http';
import { text } from 'node:stream/consumers';
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { hasStatus, messageOf } from '../../kube/errors.ts';
import { Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { Outage } from '../wait.ts';
import { adminLogin, commandFor, seeStatus } from './cluster.ts';
import { apiServerOf, forwardService } from './forward.ts';

export interface Answer {
  status: number;
  body: string;
}

const silenceMs = 120_000;

/** Airflow's REST API, as the admin. It goes by port-forward, because the service proxy strips tokens. */
export class AirflowApi {
  readonly #session: Session;
  readonly #cluster: AirflowCluster;
  // An idle connection is dropped well before Airflow would close it, after 5 s.
  readonly #agent = new Agent({ keepAlive: true, timeout: 2000 });
  #origin: Promise<string> | undefined;
  #token: string | undefined;
  #tunnelFault: unknown;

  constructor(session: Session, cluster: AirflowCluster) {
    this.#session = session;
    this.#cluster = cluster;
  }

  /** Returns the response whatever its status. `body` is JSON. */
  async send(method: string, path: string, body?: string): Promise<Answer> {
    if (this.#token) {
      const answer = await this.#request(method, path, body, this.#token);
      // A long wait can outlast a token.
      if (answer.status !== 401) return answer;
    }
    this.#token = await this.#logIn();
    return this.#request(method, path, body, this.#token);
  }

  /** The JSON of an answer that must be a success. */
  async call<T>(method: string, path: string, body?: object): Promise<T> {
    return this.#accept(await this.send(method, path, body && JSON.stringify(body)));
  }

  async find<T>(path: string): Promise<T | undefined> {
    const answer = await this.send('GET', path);
    return answer.status === 404 ? undefined : this.#accept<T>(answer);
  }

  refusal({ status, body }: Answer): Failure {
    const cause = `Airflow answered ${status}: ${detailOf(body)}`;
    if (status < 500) return new Failure(cause);
    return new Outage(cause, `\`${commandFor(this.#cluster, 'logs', 'api-server')}\` has the cause.`);
  }

  #accept<T>(answer: Answer): T {
    if (answer.status >= 300) throw this.refusal(answer);
    return JSON.parse(answer.body) as T;
  }

  async #logIn(): Promise<string> {
    const login = await adminLogin(this.#session, this.#cluster);
    const answer = await this.#request('POST', '/auth/token', JSON.stringify(login));
    if (answer.status === 401) {
      throw new Failure(
        `Airflow refused the login in the Secret ${this.#cluster.status?.adminSecretName}.`,
        `A new password takes a moment to apply. ${seeStatus(this.#cluster)}`,
      );
    }
    return this.#accept<{ access_token: string }>(answer).access_token;
  }

  async #request(method: string, path: string, body?: string, token?: string): Promise<Answer> {
    const onError = (error: unknown) => void (this.#tunnelFault = error);
    const origin = await (this.#origin ??= forwardService(this.#session, apiServerOf(this.#cluster), {
      onError,
    }));
    const headers = {
      accept: 'application/json',
      ...(body !== undefined && {
        'content-type': 'application/json',
        'content-length': Buffer.byteLength(body),
      }),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    this.#tunnelFault = undefined;
    try {
      return await exchange(origin + path, { method, headers, agent: this.#agent }, body);
    } catch (error) {
      const cause = this.#tunnelFault ?? error;
      if (cause instanceof Failure || hasStatus(cause, 401, 403)) throw cause;
      throw new Outage(`The connection to Airflow broke: ${messageOf(cause)}`, seeStatus(this.#cluster));
    }
  }
}

/** Not `fetch`, whose first call in Node 20 hangs if the connection closes at once, as a failed tunnel's does. */
function exchange(url: string, options: RequestOptions, body?: string): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { ...options, timeout: silenceMs }, (response) => {
      text(response).then((answer) => resolve({ status: response.statusCode ?? 0, body: answer }), reject);
    });
    outgoing.on('timeout', () => outgoing.destroy(new Error(`no answer in ${silenceMs / 1000}s`)));
    outgoing.on('error', reject).end(body);
  });
}

/** Airflow's `detail` is a sentence, a list of invalid fields, or an object with a `reason`. */
function detailOf(body: string): string {
  type Detail = string | { loc: unknown[]; msg: string }[] | { reason?: string };
  try {
    const { detail } = JSON.parse(body) as { detail: Detail };
    if (typeof detail === 'string') return detail;
    if (Array.isArray(detail)) return detail.map(({ loc, msg }) => `${loc.join('.')}: ${msg}`).join('; ');
    return detail.reason ?? JSON.stringify(detail);
  } catch {
    return body.trim().slice(0, 200) || 'no reason given';
  }
}
