import { pino } from 'pino';
import { Registry } from 'prom-client';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { Children, NameTakenError } from '../../src/kube/children.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { systemClock } from '../../src/kube/clock.ts';
import { Informer } from '../../src/kube/informer.ts';
import { fenced, LeaderElection } from '../../src/kube/leader-election.ts';
import { secretData, secretValue, type Ref } from '../../src/kube/objects.ts';
import { References } from '../../src/kube/references.ts';
import { configMaps, deployments, events, leases, secrets, services } from '../../src/kube/resources.ts';
import { Runtime } from '../../src/kube/runtime.ts';
import { updateStatus } from '../../src/kube/status.ts';
import { startApiServer, type ApiServer } from '../support/api-server.ts';
import { eventually } from '../support/eventually.ts';
import { faultyProxy } from '../support/faulty-proxy.ts';
import { connect, type Kubernetes } from '../support/kubernetes.ts';
import { ManualClock } from '../support/manual-clock.ts';

const log = pino({ level: 'silent' });

let server: ApiServer;
let kubernetes: Kubernetes;
/** Goes straight to the API server, while `client` goes through `proxy`. */
let admin: KubeClient;
let client: KubeClient;
let proxy: Awaited<ReturnType<typeof faultyProxy>>;
let namespace: string;
let signal: AbortSignal;

beforeAll(async () => {
  // With no cache of past events, a watch expires as soon as etcd compacts its history.
  server = await startApiServer({ flags: ['--watch-cache=false', '--etcd-compaction-interval=1s'] });
  kubernetes = await connect(server.kubeconfig);
  admin = kubernetes.client;
});
afterAll(() => server?.stop());

beforeEach(async () => {
  const stop = new AbortController();
  signal = stop.signal;
  namespace = await kubernetes.createNamespace('kube');
  proxy = await faultyProxy(kubernetes.connection);
  client = new KubeClient(proxy.connection, signal);
  onTestFinished(() => stop.abort());
});

const ref = (name: string) => ({ namespace, name });
const put = (name: string, value = '') => admin.apply(configMaps, { metadata: ref(name), data: { value } });
const names = (objects: { metadata: { name: string } }[]) => objects.map((o) => o.metadata.name).toSorted();
const stored = async () => names(await admin.list(configMaps, { namespace }));
const newRuntime = () => new Runtime({ client, clock: systemClock, log, metrics: new Registry(), signal });

describe('the client', () => {
  test('drops no field, whether or not a generated model knows it by that name', async () => {
    const policies = { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', plural: 'networkpolicies' };
    const spec = { podSelector: {}, policyTypes: ['Ingress'], ingress: [{ from: [{ podSelector: {} }] }] };
    const policy = { metadata: { ...ref('peers'), annotations: { note: 'größer 🙂\n' } }, spec };
    await client.replace(policies, await client.create(policies, policy));
    expect(await client.list(policies, { namespace })).toMatchObject([{ ...policy, kind: 'NetworkPolicy' }]);
  });

  test('lets the server refuse a field that it would drop', async () => {
    const misspelt = { metadata: ref('a'), dta: {} };
    await expect(client.create(configMaps, misspelt)).rejects.toThrow('unknown field "dta"');
  });

  test('takes a missing object as absent, and as deleted', async () => {
    expect(await client.get(configMaps, ref('nothing'))).toBeUndefined();
    await expect(client.delete(configMaps, ref('nothing'))).resolves.toBeUndefined();
  });

  test('takes a replaced object as deleted, but no other conflict', async () => {
    await put('namesake');
    const remove = (preconditions) => client.delete(configMaps, ref('namesake'), { preconditions });
    await remove({ uid: 'earlier' });
    await expect(remove({ resourceVersion: '1' })).rejects.toMatchObject({ status: 409 });
    expect(await stored()).toEqual(['namesake']);
  });

  test.each(['', '.', '..'])('never takes the name %j for the collection or its namespace', async (name) => {
    await put('a');
    await expect(client.delete(configMaps, ref(name))).rejects.toThrow('is not a name');
    await expect(client.get(configMaps, ref(name))).rejects.toThrow('is not a name');
    expect(proxy.requests).toEqual([]);
  });

  test('lists across pages', async () => {
    await Promise.all(['a', 'b', 'c', 'd', 'e'].map((name) => put(name)));
    proxy.intercept = ({ query }) => query.set('limit', '2');
    // History is short on this server, and a list that outlasts it has to begin again.
    await eventually(async () => {
      proxy.requests.length = 0;
      expect(names(await client.list(configMaps, { namespace }))).toEqual(['a', 'b', 'c', 'd', 'e']);
    });
    expect(proxy.requests).toHaveLength(3);
  });

  test('repeats a write that was throttled', async () => {
    proxy.intercept = (_, response) =>
      proxy.requests.length === 1 && response.writeHead(429, { 'retry-after': '1' }).end();
    await client.create(configMaps, { metadata: ref('a') });
    expect([await stored(), proxy.requests.length]).toEqual([['a'], 2]);
  });

  test('gives up when the throttling lasts', async () => {
    proxy.intercept = (_, response) => response.writeHead(429).end('Too many requests');
    await expect(client.get(configMaps, ref('a'))).rejects.toMatchObject({ status: 429 });
    expect(proxy.requests).toHaveLength(5);
  });

  test('repeats a read whose connection broke, but no write, which may have landed', async () => {
    await put('a');
    proxy.intercept = (_, response) => proxy.requests.length !== 2 && response.destroy();
    expect(await client.get(configMaps, ref('a'))).toBeDefined();
    await expect(client.create(configMaps, { metadata: ref('b') })).rejects.toThrow('socket hang up');
    expect(proxy.writes()).toHaveLength(1);
  });
});

describe('an informer', () => {
  async function follow() {
    const informer = new Informer(configMaps, { namespace, indexBy: ({ data }) => data?.value });
    const changes: string[] = [];
    informer.onChange(({ object, current }) =>
      changes.push(`${object.metadata.name}=${current ? current.data?.value : 'deleted'}`),
    );
    await informer.start({ client, clock: systemClock, log, signal });
    return { informer, changes };
  }

  /** Resolves once the server has forgotten everything up to now. */
  async function historyExpires() {
    const { metadata } = await admin.listPage(configMaps, { namespace });
    const query = { resourceVersion: metadata.resourceVersion, resourceVersionMatch: 'Exact' };
    await eventually(async () => {
      await admin.apply(secrets, { metadata: ref('tick'), data: secretData({ at: String(Date.now()) }) });
      const past = admin.request({ path: `/api/v1/namespaces/${namespace}/configmaps`, query });
      await expect(past).rejects.toMatchObject({ status: 410 });
    });
  }

  test('is complete once started, and then follows changes, in its index too', async () => {
    await put('a', '1');
    await put('b', '1');
    const { informer } = await follow();
    expect(names(informer.indexed('1'))).toEqual(['a', 'b']);

    await put('a', '2');
    await admin.delete(configMaps, ref('b'));
    await eventually(() => expect(informer.indexed('1')).toEqual([]));
    expect([names(informer.all()), names(informer.indexed('2'))]).toEqual([['a'], ['a']]);
  });

  test('catches up after a cut connection, from where it was', async () => {
    await put('a', '1');
    const { informer, changes } = await follow();
    const { resourceVersion } = (await put('b', '1')).metadata;
    await eventually(() => expect(changes).toContain('b=1'));
    proxy.cut();
    proxy.requests.length = 0;
    await put('a', '2');
    await admin.delete(configMaps, ref('b'));
    proxy.mend();

    await eventually(() => expect(changes).toEqual(['a=1', 'b=1', 'a=2', 'b=deleted']));
    expect(names(informer.all())).toEqual(['a']);
    expect(Number(proxy.requests[0]!.query.get('resourceVersion'))).toBeGreaterThanOrEqual(+resourceVersion!);
  });

  test('lists again when its watch has expired, and tells only what changed meanwhile', async () => {
    for (const name of ['changed', 'deleted', 'same']) await put(name, '1');
    const { informer, changes } = await follow();
    proxy.cut();
    changes.length = 0;
    await put('changed', '2');
    await admin.delete(configMaps, ref('deleted'));
    await put('new', '1');
    await historyExpires();
    proxy.mend();

    await eventually(() => expect(changes).toEqual(['changed=2', 'new=1', 'deleted=deleted']));
    expect(proxy.lists().length).toBeGreaterThan(1);
    await put('later');
    await eventually(() => expect(names(informer.all())).toEqual(['changed', 'later', 'new', 'same']));
  });

  test('never goes back before a write that it remembers', async () => {
    await put('a', '1');
    const { informer, changes } = await follow();
    proxy.cut();
    const older = await put('a', '2');
    await admin.delete(configMaps, ref('a'));
    informer.remember(await put('a', '3'));
    informer.remember(older);
    await put('marker');
    proxy.mend();

    await eventually(() => expect(changes).toContain('marker='));
    expect(changes).toEqual(['a=1', 'a=3', 'marker=']);
  });

  test('does not revive a deleted object for a write whose answer came late', async () => {
    const { informer, changes } = await follow();
    const written = await put('a');
    await eventually(() => expect(changes).toContain('a='));
    await admin.delete(configMaps, ref('a'));
    await eventually(() => expect(changes).toContain('a=deleted'));
    informer.remember(written);
    expect(informer.all()).toEqual([]);
  });

  test('sorts out the writes that it remembers during a list', async () => {
    const deleted = await put('deleted');
    await admin.delete(configMaps, ref('deleted'));
    const informer = new Informer(configMaps, { namespace });
    proxy.beforeAnswer = async ({ query }) => {
      if (!query.has('limit')) return;
      informer.remember(deleted);
      informer.remember(await put('newer'));
    };
    await informer.start({ client, clock: systemClock, log, signal });
    expect(names(informer.all())).toEqual(['newer']);
  });
});

test('a flood of Events in one namespace neither delays nor drops those of another', async () => {
  const quiet = await kubernetes.createNamespace('quiet');
  const { events: recorder } = newRuntime();
  const record = (metadata: Ref) =>
    recorder.record(
      { apiVersion: 'v1', kind: 'ConfigMap', metadata },
      { type: 'Normal', reason: 'Noted', message: '' },
    );
  for (let count = 0; count < 2000; count++) record(ref('busy'));
  record({ namespace: quiet, name: 'lone' });

  await eventually(async () => expect(await admin.list(events, { namespace: quiet })).toHaveLength(1));
  expect(proxy.requests.findIndex(({ path }) => path.includes(quiet))).toBe(2);
});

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

describe('children', () => {
  const newOwner = (name = 'owner') => admin.create(secrets, { metadata: ref(name) });
  const child = (name: string, data: Record<string, string> = { a: '1' }) => ({
    metadata: { name, labels: { test: namespace } },
    data,
  });
  async function startChildren() {
    const runtime = newRuntime();
    const resources = [configMaps, deployments];
    const children = new Children(runtime, { resources, labelSelector: `test=${namespace}` });
    await runtime.start();
    return children;
  }

  test('are written once, whatever the server adds or respells, and not again after a restart', async () => {
    const owner = await newOwner();
    const { metadata } = child('web');
    const resources = { requests: { cpu: '0.5', memory: '1024Mi' } };
    const containers = [{ name: 'web', image: 'web', args: [], env: [{ name: 'A', value: '' }], resources }];
    const template = { metadata: { labels: metadata.labels }, spec: { containers } };
    const web = { metadata, spec: { selector: { matchLabels: metadata.labels }, template } };

    const children = await startChildren();
    const made = await children.apply(owner, deployments, web);
    await children.apply(owner, deployments, web);
    await (await startChildren()).apply(owner, deployments, web);
    expect(made.metadata.ownerReferences).toMatchObject([{ uid: owner.metadata.uid, controller: true }]);
    expect(proxy.writes()).toHaveLength(1);
  });

  test('lose an edit by hand, and keep what others added', async () => {
    const [owner, children] = [await newOwner(), await startChildren()];
    await children.apply(owner, configMaps, child('settings'));
    await admin.patch(configMaps, ref('settings'), { data: { a: 'edited', theirs: 'kept' } });
    await eventually(() => expect(children.get(owner, configMaps, 'settings')?.data?.a).toBe('edited'));
    await children.apply(owner, configMaps, child('settings'));
    expect((await admin.get(configMaps, ref('settings')))?.data).toEqual({ a: '1', theirs: 'kept' });
  });

  test.each([
    ['deleted', () => admin.delete(configMaps, ref('settings'))],
    ['unlabelled', () => admin.patch(configMaps, ref('settings'), { metadata: { labels: null } })],
  ])('come back when %s by hand', async (_, lose) => {
    const [owner, children] = [await newOwner(), await startChildren()];
    await children.apply(owner, configMaps, child('settings'));
    await lose();
    await eventually(() => expect(children.of(owner, configMaps)).toEqual([]));
    await children.apply(owner, configMaps, child('settings'));
    expect(await admin.get(configMaps, ref('settings'))).toMatchObject(child('settings'));
  });

  test('lose a field that is no longer desired', async () => {
    const [owner, children] = [await newOwner(), await startChildren()];
    await children.apply(owner, configMaps, child('settings', { a: '1', b: '2' }));
    await children.apply(owner, configMaps, child('settings', { a: '1' }));
    expect((await admin.get(configMaps, ref('settings')))?.data).toEqual({ a: '1' });
  });

  test("are pruned when unwanted, but not another owner's, nor a namesake that the cache has missed", async () => {
    const [owner, other, children] = [await newOwner(), await newOwner('other'), await startChildren()];
    for (const name of ['wanted', 'unwanted', 'namesake'])
      await children.apply(owner, configMaps, child(name));
    await children.apply(other, configMaps, child('others'));
    proxy.cut();
    proxy.intercept = ({ method }, response) => method === 'GET' && response.destroy();
    await admin.delete(configMaps, ref('namesake'));
    await put('namesake');

    await children.prune(owner, ({ metadata }) => metadata.name !== 'wanted');
    expect(await stored()).toEqual(['namesake', 'others', 'wanted']);
  });

  test("never take a stranger's object, or another owner's", async () => {
    const [owner, other, children] = [await newOwner(), await newOwner('other'), await startChildren()];
    for (const taken of [await put('strangers'), await children.apply(other, configMaps, child('others'))]) {
      const { name } = taken.metadata;
      await expect(children.apply(owner, configMaps, child(name))).rejects.toThrow(NameTakenError);
      expect(await admin.get(configMaps, ref(name))).toEqual(taken);
    }
  });

  test('wait for those of an earlier owner of the same name to go', async () => {
    const [earlier, children] = [await newOwner(), await startChildren()];
    await children.apply(earlier, configMaps, child('settings'));
    await admin.delete(secrets, earlier.metadata);
    const applying = children.apply(await newOwner(), configMaps, child('settings'));
    await expect(applying).rejects.toThrow('still being deleted');
  });
});

describe('references', () => {
  const putSecret = (name: string, password: string) =>
    admin.apply(secrets, { metadata: ref(name), data: secretData({ password }) });
  async function startReferences() {
    const runtime = newRuntime();
    const woken: string[] = [];
    const references = new References(runtime, secrets, (reader) => woken.push(reader));
    await runtime.start();
    const read = async (reader: string, name: string) =>
      secretValue(await references.read(reader, ref(name)), 'password');
    return { references, woken, read };
  }

  test('wake a reader when its object appears, changes and goes', async () => {
    const { woken, read } = await startReferences();
    expect(await read('reader', 'login')).toBeUndefined();
    for (const [index, password] of ['one', 'two', undefined].entries()) {
      await (password ? putSecret('login', password) : admin.delete(secrets, ref('login')));
      await eventually(() => expect(woken).toHaveLength(index + 1));
      expect(await read('reader', 'login')).toBe(password);
    }
  });

  test('fetch an object once for all readers, and let go of it with the last', async () => {
    await putSecret('login', 'one');
    const { references, read } = await startReferences();
    const fetches = () => proxy.requests.filter(({ query }) => query.size === 0).length;
    expect([await read('a', 'login'), await read('b', 'login'), fetches()]).toEqual(['one', 'one', 1]);
    references.forget('a');
    expect([await read('b', 'login'), fetches()]).toEqual(['one', 1]);
    references.forget('b');
    expect([await read('c', 'login'), fetches()]).toEqual(['one', 2]);
  });

  test('wake no reader that is forgotten, or that reads something else', async () => {
    const { references, woken, read } = await startReferences();
    await Promise.all([read('forgotten', 'login'), read('elsewhere', 'other'), read('reader', 'login')]);
    references.forget('forgotten');
    await putSecret('login', 'one');
    await eventually(() => expect(woken).toEqual(['reader']));
  });

  test('read our own write before the watch has brought it', async () => {
    proxy.intercept = ({ query }) => query.has('watch');
    const { references, read } = await startReferences();
    references.remember(await putSecret('login', 'one'));
    expect(await read('reader', 'login')).toBe('one');
  });
});

describe('a status', () => {
  const serving = (hostname: string) => ({ loadBalancer: { ingress: [{ hostname }] } });
  async function start() {
    const spec = { type: 'LoadBalancer', ports: [{ port: 80 }] };
    const service = await admin.create(services, { metadata: { namespace, name: 'web' }, spec });
    // It is never started, like one whose watch is broken.
    const cache = new Informer(services);
    const live = () => admin.get(services, service.metadata);
    return { service: cache.remember(service), cache, live };
  }

  test('is written though the rest of the object was edited meanwhile', async () => {
    const { service, cache, live } = await start();
    await admin.patch(services, service.metadata, { spec: { sessionAffinity: 'ClientIP' } });
    expect(await updateStatus(client, cache, service, serving('new'))).toBe(true);
    expect(await live()).toMatchObject({ spec: { sessionAffinity: 'ClientIP' }, status: serving('new') });
  });

  test('whose answer was lost is not taken back by a pass that never saw it', async () => {
    const { service, cache, live } = await start();
    proxy.beforeAnswer = async (_request, response) => response.destroy();
    await expect(updateStatus(client, cache, service, serving('new'))).rejects.toThrow(/./);
    proxy.beforeAnswer = async () => {};

    await expect(updateStatus(client, cache, service, serving('old'))).rejects.toMatchObject({ status: 409 });
    expect((await live()).status).toEqual(serving('new'));
    expect(cache.get(service.metadata).status).toEqual(serving('new'));
  });
});
