import type { Logger } from 'pino';
import type { KubeClient } from './client.ts';
import type { Clock } from './clock.ts';
import type { Connection } from './connection.ts';
import { hasStatus } from './errors.ts';
import type { Lease, Ref } from './objects.ts';
import { leases } from './resources.ts';

export interface ElectionOptions {
  client: KubeClient;
  clock: Clock;
  log: Logger;
  lease: Ref;
  identity: string;
  /** How long the lease lasts without a renewal. */
  leaseSeconds?: number;
}

export interface Term {
  /** Aborts when renewals have failed for two thirds of the lease, well before another replica may take it. */
  lost: AbortSignal;
  /** Whether we lead right now. It reads the clock, so it is right after a freeze too, before `lost` has fired. */
  holds(): boolean;
  /** Releases the lease, so that the next leader needn't wait for it to expire. */
  resign(): Promise<void>;
}

/** A connection that sends nothing once the term is over. */
export function fenced(connection: Connection, term: Term): Connection {
  return {
    server: connection.server,
    credentials: async () => {
      const credentials = await connection.credentials();
      if (!term.holds()) throw new Error('This replica no longer leads.');
      return credentials;
    },
  };
}

/** Chooses one leader through a Lease. Expiry is measured on the local monotonic clock, so neither skew nor a step does harm. */
export class LeaderElection {
  readonly #options: ElectionOptions;
  readonly #leaseMs: number;
  #seen = { version: '', at: 0 };

  constructor(options: ElectionOptions) {
    this.#options = options;
    this.#leaseMs = (options.leaseSeconds ?? 15) * 1000;
  }

  /** Resolves once elected, or with nothing if `signal` aborts first. */
  async campaign(signal: AbortSignal): Promise<Term | undefined> {
    while (!signal.aborted) {
      const began = this.#options.clock.monotonic();
      if (await this.#acquireOrRenew()) return this.#startTerm(began);
      await this.#options.clock.sleep(this.#leaseMs / 10, signal);
    }
    return undefined;
  }

  #startTerm(electedAt: number): Term {
    const { clock } = this.#options;
    const term = new AbortController();
    let renewedAt = electedAt;
    const remainingMs = (): number => renewedAt + (this.#leaseMs * 2) / 3 - clock.monotonic();
    const holds = (): boolean => !term.signal.aborted && remainingMs() > 0;

    const renew = async (): Promise<void> => {
      await clock.sleep(this.#leaseMs / 6, term.signal);
      while (holds()) {
        const began = clock.monotonic();
        if ((await this.#acquireOrRenew()) && holds()) renewedAt = began;
        await clock.sleep(this.#leaseMs / 6, term.signal);
      }
    };
    // A separate loop, because a renewal may hang.
    const expire = async (): Promise<void> => {
      while (holds()) await clock.sleep(remainingMs(), term.signal);
      term.abort(new Error('The leader lease was lost.'));
    };
    const renewing = renew();
    void expire();

    return {
      lost: term.signal,
      holds,
      resign: async () => {
        term.abort(new Error('The leader resigned.'));
        await renewing;
        await this.#attempt(() => this.#release());
      },
    };
  }

  #acquireOrRenew(): Promise<boolean> {
    const { client, clock, lease: ref, identity } = this.#options;
    return this.#attempt(async () => {
      const lease = await client.get(leases, ref);
      if (lease && this.#isHeldByAnother(lease)) return false;
      const spec = {
        holderIdentity: identity,
        leaseDurationSeconds: this.#leaseMs / 1000,
        renewTime: new Date(clock.now()).toISOString().replace('Z', '000Z'),
      };
      await (lease
        ? client.replace(leases, { ...lease, spec })
        : client.create(leases, { metadata: ref, spec }));
      return true;
    });
  }

  async #release(): Promise<boolean> {
    const { client, lease: ref, identity } = this.#options;
    const lease = await client.get(leases, ref);
    if (lease?.spec?.holderIdentity !== identity) return false;
    await client.replace(leases, { ...lease, spec: {} });
    return true;
  }

  #isHeldByAnother({ metadata, spec }: Lease): boolean {
    const { clock, identity } = this.#options;
    if (!spec?.holderIdentity || spec.holderIdentity === identity) return false;
    const version = metadata.resourceVersion ?? '';
    if (version !== this.#seen.version) this.#seen = { version, at: clock.monotonic() };
    return clock.monotonic() - this.#seen.at < (spec.leaseDurationSeconds ?? 0) * 1000;
  }

  #attempt(action: () => Promise<boolean>): Promise<boolean> {
    return action().catch((error) => {
      if (!hasStatus(error, 409)) this.#options.log.warn({ err: error }, 'lease update failed');
      return false;
    });
  }
}
