import { describe, expect, test } from 'vitest';
import { KubeClient } from '../../src/kube/client.ts';
import { fenced, LeaderElection } from '../../src/kube/leader-election.ts';
import { configMaps, leases } from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { ManualClock } from '../support/manual-clock.ts';
import { admin, client, kubernetes, log, proxy, ref, signal, stored } from './kube-fixture.ts';

describe('leader election', () => {
  /** A replica with its own clock. Its lease lasts 15 s: it campaigns every 1.5 s and renews every 2.5 s. */
  function replica(identity: string, through = admin) {
    const clock = new ManualClock();
    const election = new LeaderElection({ client: through, clock, log, lease: ref('leader'), identity });
    const self = {
      clock,
      leads: false,
      term: election.campaign(signal).then((term) => {
        self.leads = term !== undefined;
        return term!;
      }),
      /** A leader rests on two timers, and a candidate on one. */
      rests: () => eventually(() => expect(clock.sleepers).toBe(self.leads ? 2 : 1), { intervalMs: 5 }),
      async lives(ms: number) {
        await self.rests();
        await clock.advance(ms);
        await self.rests();
      },
    };
    return self;
  }
  const holder = async () => (await admin.get(leases, ref('leader')))?.spec?.holderIdentity;

  test('has one winner, who stays for as long as it renews', async () => {
    const replicas = ['a', 'b', 'c'].map((identity) => replica(identity));
    for (let round = 0; round < 10; round++) await Promise.all(replicas.map((each) => each.lives(2500)));
    const leaders = replicas.filter(({ leads }) => leads);
    expect(leaders).toHaveLength(1);
    expect((await leaders[0]!.term).holds()).toBe(true);
  });

  test('hands over at the next try when the leader resigns', async () => {
    const term = await replica('a').term;
    const next = replica('b');
    await next.rests();
    await term.resign();
    expect([term.holds(), term.lost.aborted]).toEqual([false, true]);
    await next.lives(1500);
    expect([next.leads, await holder()]).toEqual([true, 'b']);
  });

  test('replaces a silent leader, well after that one has stood down', async () => {
    const silent = replica('a', client);
    const term = await silent.term;
    const next = replica('b');
    proxy.intercept = () => 'never answered';

    await Promise.all([silent.clock.advance(2500), next.lives(2500)]);
    expect(term.holds()).toBe(true);
    await Promise.all([silent.clock.advance(7500), next.lives(7500)]);
    expect([term.lost.aborted, next.leads]).toEqual([true, false]);
    await next.lives(4000);
    expect(next.leads).toBe(false);
    await next.lives(1500);
    expect([next.leads, await holder()]).toEqual([true, 'b']);
  });

  test('a step of the wall clock neither deposes a leader nor prolongs its term', async () => {
    const leader = replica('a');
    const term = await leader.term;
    const next = replica('b');
    await next.rests();
    next.clock.step = 3_600_000;
    await next.lives(1500);
    expect([next.leads, await holder()]).toEqual([false, 'a']);

    leader.clock.step = -3_600_000;
    leader.clock.jump(15_000);
    expect(term.holds()).toBe(false);
  });

  test("a leader that was frozen and deposed can neither write nor free its successor's lease", async () => {
    const frozen = replica('a');
    const term = await frozen.term;
    const leader = new KubeClient(fenced(kubernetes.connection, term));
    await leader.create(configMaps, { metadata: ref('in-office') });

    frozen.clock.jump(15_000);
    await replica('b').lives(15_000);
    expect(term.lost.aborted).toBe(false);
    await expect(leader.create(configMaps, { metadata: ref('deposed') })).rejects.toThrow('no longer leads');
    await term.resign();
    expect([await stored(), await holder()]).toEqual([['in-office'], 'b']);
  });
});
