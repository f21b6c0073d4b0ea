import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { plans } from '../../src/api/plans/plan.ts';
import { tasks } from '../../src/api/tasks/task.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { systemClock, timestamp } from '../../src/kube/clock.ts';
import { secretValue } from '../../src/kube/objects.ts';
import { configMaps, deployments, events, jobs, secrets } from '../../src/kube/resources.ts';
import { collect } from '../../src/plans/collector/collect.ts';
import { startPlans } from '../../src/plans/controller.ts';
import { startTaskQueue } from '../../src/tasks/queue.ts';
import { checkManifests } from '../../src/validation/manifests.ts';
import { startControlPlane, type ControlPlane, type RunningControllers } from '../support/control-plane.ts';
import { eventually } from '../support/eventually.ts';
import { everything, plansIn } from '../support/plans.ts';
import { kubeletFor, queueIn, toolbox } from '../support/tasks.ts';
import { unplaced } from '../support/unplaced.ts';

let plane: ControlPlane;
let operator: RunningControllers;
let scratch: string;

const startOperator = () =>
  plane.runControllers((runtime, settings) =>
    startPlans(runtime, { settings, ...startTaskQueue(runtime, { settings, placement: unplaced }) }),
  );

beforeAll(async () => {
  plane = await startControlPlane({ values: ['objectStore.bundled.enabled=false'] });
  operator = await startOperator();
  scratch = await mkdtemp(join(tmpdir(), 'plenum-plans-'));
});

afterAll(async () => {
  await operator?.stop();
  await Promise.all([plane?.stop(), scratch && rm(scratch, { recursive: true })]);
});

async function newNamespace(rules = [everything]) {
  const { client } = plane;
  const namespace = await plane.createNamespace('plans');
  const user = plansIn(client, namespace);
  const queue = queueIn(client, namespace);
  const kubelet = kubeletFor(client, namespace);
  await user.grant(rules);

  /** The Task that runs a plan task's container, once it has a pod. */
  async function taskOf(plan: string, name: string) {
    const { status } = await user.until(plan, {
      tasks: { [name]: { state: 'Running', task: expect.any(String) } },
    });
    return queue.until(status.tasks[name].task, { state: 'Pending' });
  }

  /** Plays the pod: its container writes the file, and the real collector stores it, as the plan's account. */
  async function store(task, content: string) {
    const order = JSON.parse(task.spec.container.args.at(-1));
    const root = await mkdtemp(join(scratch, 'shared-'));
    const path = order.path.replace('/shared', root);
    await writeFile(path, content);
    const account = new KubeClient(
      await plane.connectAs(namespace, task.spec.podTemplate.spec.serviceAccountName),
    );
    await collect({ ...order, path }, { client: account, clock: systemClock, root });
  }

  return {
    ...user,
    queue,
    kubelet,
    taskOf,
    store,
    async runPipe(this: void, plan: string, name: string, content: string) {
      const task = await taskOf(plan, name);
      await store(task, content);
      await kubelet.exit(task.metadata.name);
      return task;
    },
    async rollOut(this: void, name: string) {
      const { metadata, spec } = await client.get(deployments, { namespace, name });
      const counts = ['replicas', 'updatedReplicas', 'readyReplicas', 'availableReplicas'].map((key) => [
        key,
        spec.replicas,
      ]);
      const status = { observedGeneration: metadata.generation, ...Object.fromEntries(counts) };
      await client.patch(deployments, metadata, { status }, 'status');
    },
    events: async () =>
      (await client.list(events, { namespace, fieldSelector: 'involvedObject.kind=Plan' })).map(
        ({ reason, message }) => `${reason}: ${message}`,
      ),
    writes: () => operator.writes.filter((write) => write.includes(namespace) && !write.endsWith('/events')),
  };
}

const configMap = (name, data = {}, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
  data,
});
const containers = [{ name: 'main', image: toolbox }];
const deployment = (name, spec = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name },
  spec: {
    selector: { matchLabels: { name } },
    template: { metadata: { labels: { name } }, spec: { containers } },
    ...spec,
  },
});
const serial = (...names) => ({ multi: { strategy: 'serial', tasks: names } });
const parallel = (...names) => ({ multi: { strategy: 'parallel', tasks: names } });
const pipe = (key, resource = 'maker') => ({ pipe: { file: '/shared/out', key }, resources: [resource] });
const applying = (object, more = {}) => ({
  run: 'a',
  tasks: { a: { resources: ['a'], ...more } },
  resources: { a: object },
});

/** A pipe, then a ConfigMap that names its output. */
const piped = (params = {}) => ({
  params: { size: 1, note: 'first', ...params },
  run: 'all',
  tasks: { all: serial('make', 'use'), make: pipe('cert'), use: { resources: ['user'] } },
  resources: {
    maker: { image: toolbox, args: ['--size={{ params.size }}'] },
    user: configMap('user', { secret: '{{ pipes.cert }}', note: '{{ params.note }}' }),
  },
});

describe.concurrent('a mistake', () => {
  const resources = {
    maker: { image: toolbox },
    twin: { image: toolbox },
    map: configMap('map'),
    user: configMap('user', { a: '{{ pipes.k }}' }),
  };

  // prettier-ignore
  test.each([
    ['two blocks', { a: { ...pipe('k'), delete: {} } }, /tasks.a.*at most one of/, 'spec.tasks.a'],
    ['a pipe with two resources', { a: { ...pipe('k'), resources: ['maker', 'twin'] } }, /tasks.a.*exactly one resource/, 'spec.tasks.a'],
    ['a pipe with none', { a: { pipe: pipe('k').pipe } }, /tasks.a.*exactly one resource/, 'spec.tasks.a'],
    ['a task with nothing to do', { a: {} }, /tasks.a.*name the resources/, 'spec.tasks.a'],
    ['a multi with resources', { a: { ...serial('b'), resources: ['map'] }, b: pipe('k') }, /tasks.a.*only runs other/, 'spec.tasks.a'],
    ['a repeated key', { a: pipe('k'), b: pipe('k') }, /pipe key "k" is repeated/, 'spec.tasks.b.pipe.key'],
    ['an unknown resource', { a: { resources: ['map', 'mop'] } }, /task "a" names the resource "mop"/, 'spec.tasks.a.resources[1]'],
    ['an unknown task', { a: serial('b') }, /task "a" names the task "b"/, 'spec.tasks.a.multi.tasks[0]'],
    ['an unknown run', { b: pipe('k') }, /run names the task "a"/, 'spec.run'],
    ['a task twice in a list', { a: serial('b', 'b'), b: pipe('k') }, /Duplicate value: "b"/, 'spec.tasks.a.multi.tasks[1]'],
    ['a file outside /shared', { a: { ...pipe('k'), pipe: { key: 'k', file: '/shared/../etc/passwd' } } }, /tasks.a.pipe.file/, 'spec.tasks.a.pipe.file'],
  ])('such as %s is refused by the API server and by validate', async (_mistake, planTasks, words, field) => {
    const spec = { run: 'a', tasks: planTasks, resources };
    const plan = { apiVersion: plans.apiVersion, kind: 'Plan', metadata: { namespace: 'default', name: 'a' }, spec };
    await expect(plane.client.create(plans, plan, { dryRun: true })).rejects.toThrow(words);
    expect(checkManifests(Buffer.from(stringify(plan))).findings).toMatchObject([{ severity: 'error', field }]);
  });

  test.each([
    ['a cycle', { b: serial('c'), c: parallel('b') }, 'in a cycle: b -> c -> b'],
    [
      'a placeholder used early',
      { b: serial('use', 'c'), c: pipe('k'), use: { resources: ['user'] } },
      '"use" uses {{ pipes.k }} before',
    ],
  ])('such as %s fails the plan before any step runs', async (_mistake, planTasks, words) => {
    const { apply, until, writes } = await newNamespace();
    await apply('p', {
      run: 'a',
      resources,
      tasks: { a: serial('first', 'b'), first: { resources: ['map'] }, ...planTasks },
    });
    await until('p', { state: 'Failed', reason: 'InvalidPlan', message: expect.stringContaining(words) });
    expect(writes()).toEqual([expect.stringMatching(/plans\/p\/status$/)]);
  });

  test.each([
    [
      'another namespace',
      configMap('a', {}, { namespace: '{{ params.place }}' }),
      'InvalidResource',
      'only in its own namespace',
    ],
    [
      'a cluster-wide kind',
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'a' } },
      'InvalidResource',
      'cluster-wide',
    ],
    ['an unknown field', deployment('a', { replcas: 1 }), 'Refused', 'replcas'],
    ['an invalid value', deployment('a', { replicas: -1 }), 'Refused', 'spec.replicas'],
  ])('such as %s fails its task', async (_mistake, object, reason, words) => {
    const { apply, until } = await newNamespace();
    await apply('p', { ...applying(object), params: { place: 'default' } });
    await until('p', { state: 'Failed', reason, message: expect.stringContaining(words) });
  });
});

test('the largest plan is within what the API server will spend on its rules', async () => {
  const names = Array.from({ length: 99 }, (_, index) => String(index).padStart(63, 'n'));
  const each = (build) => Object.fromEntries(names.map((name) => [name, build(name)]));
  for (const task of [(name) => pipe(name, name), () => ({ resources: names }), () => serial(...names)]) {
    const spec = { run: 'all', tasks: { all: serial(...names), ...each(task) }, resources: each(() => ({})) };
    const plan = { metadata: { namespace: 'default', name: 'large' }, spec };
    await expect(plane.client.create(plans, plan, { dryRun: true })).resolves.toBeDefined();
  }
});

describe.concurrent('applying', () => {
  test('waits for each stage to be healthy, runs a parallel one at once, and applies nothing twice', async () => {
    const { apply, until, rollOut, configMap: read, events: told, writes, namespace } = await newNamespace();
    await apply('p', {
      params: { replicas: 2 },
      run: 'all',
      tasks: {
        all: serial('both', 'last'),
        both: parallel('a', 'b'),
        ...Object.fromEntries(['a', 'b', 'last', 'unused'].map((name) => [name, { resources: [name] }])),
      },
      resources: {
        a: deployment('a', { replicas: '{{ params.replicas }}' }),
        b: deployment('b'),
        last: configMap('last', { dag: '{{ ds }} \\{{ params.day }} x{{ params.replicas }}' }),
        unused: configMap('unused'),
      },
    });
    await until('p', {
      state: 'Running',
      progress: '0/3',
      tasks: { a: { waitingFor: ['a'] }, b: { waitingFor: ['b'] } },
    });
    await rollOut('a');
    await until('p', {
      progress: '1/3',
      message: expect.stringMatching(/^b: Deployment b is not healthy yet/),
    });
    expect(await read('last')).toBeUndefined();
    await rollOut('b');
    const plan = await until('p', { state: 'Succeeded', conditions: [{ type: 'Ready', status: 'True' }] });

    expect(await read('last')).toMatchObject({
      data: { dag: '{{ ds }} {{ params.day }} x2' },
      metadata: { labels: { 'plenum.dev/plan': 'p' }, ownerReferences: [{ uid: plan.metadata.uid }] },
    });
    expect((await plane.client.get(deployments, { namespace, name: 'a' })).spec.replicas).toBe(2);
    expect(writes().filter((write) => !write.endsWith('/status'))).toHaveLength(3);
    await eventually(async () =>
      expect(
        (await told())
          .map((line) => line.split(':')[0])
          .filter((reason) => reason !== 'Pending')
          .toSorted()
          .join(' '),
      ).toBe('Running Succeeded TaskRunning TaskRunning TaskSucceeded TaskSucceeded TaskSucceeded'),
    );
    expect((await plane.kubectl(['-n', namespace, 'get', 'pplan'])).stdout).toMatch(
      /p +Succeeded +Succeeded +3\/3/,
    );
  });

  test('changes an object that was there before, and does not come to own it', async () => {
    const { apply, until, configMap: read, namespace } = await newNamespace();
    await plane.client.create(configMaps, configMap('a', { theirs: '1' }, { namespace }));
    await apply('p', applying(configMap('a', { ours: '2' })));
    await until('p', { state: 'Succeeded' });
    const { data, metadata } = await read('a');
    expect([data, metadata.ownerReferences]).toEqual([{ theirs: '1', ours: '2' }, undefined]);
  });

  test('fails with a Job that fails, and starts nothing after it', async () => {
    const { apply, until, namespace } = await newNamespace();
    const job = {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: { name: 'j' },
      spec: { template: { spec: { containers, restartPolicy: 'Never' } } },
    };
    await apply('p', {
      run: 'all',
      tasks: { all: serial('job', 'next'), job: { resources: ['job'] }, next: { resources: ['map'] } },
      resources: { job, map: configMap('map') },
    });
    await until('p', { reason: 'Unhealthy' });
    const conditions = ['FailureTarget', 'Failed'].map((type) => ({
      type,
      status: 'True',
      message: 'Too many tries.',
    }));
    await plane.client.patch(
      jobs,
      { namespace, name: 'j' },
      { status: { startTime: timestamp(Date.now()), conditions } },
      'status',
    );
    const { status } = await until('p', { state: 'Failed' });
    expect(status.message).toBe('job: Job j failed: Too many tries.');
    expect(status.tasks.next).toEqual({ state: 'Pending' });
  });

  test('times out, saying what it waited for', async () => {
    const { apply, until } = await newNamespace();
    await apply('slow', applying(deployment('a'), { timeout: '2s' }));
    await apply(
      'odd',
      applying({ apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w' } }, { timeout: '2s' }),
    );
    await until('slow', {
      state: 'Failed',
      reason: 'TimedOut',
      message: expect.stringMatching(/of 2s.*Deployment a/),
    });
    await until('odd', {
      state: 'Failed',
      reason: 'TimedOut',
      message: expect.stringContaining('serves no Widget'),
    });
  });

  test('has an opposite, which waits until the object is gone and needs none of its pipes', async () => {
    const { apply, until, configMap: read, namespace } = await newNamespace();
    const { metadata } = await plane.client.create(
      configMaps,
      configMap('user', {}, { namespace, finalizers: ['example.com/hold'] }),
    );
    const { tasks: others, resources, params } = piped();
    await apply('p', {
      params,
      run: 'tidy',
      tasks: { ...others, tidy: { delete: {}, resources: ['user', 'absent'] } },
      resources: { ...resources, absent: configMap('absent') },
    });
    await until('p', { state: 'Running', message: expect.stringContaining('example.com/hold') });
    await plane.client.patch(configMaps, metadata, { metadata: { finalizers: null } });
    await until('p', { state: 'Succeeded' });
    expect(await read('user')).toBeUndefined();
  });
});

describe.concurrent('rights', () => {
  test('are the account’s alone, and a plan goes on once it has them', async () => {
    const { apply, until, grant, configMap: read, namespace } = await newNamespace([]);
    await apply('p', { ...applying(configMap('a')), serviceAccountName: 'late' });
    await until('p', { state: 'Pending', reason: 'ServiceAccountNotFound' });
    await grant([{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }], 'late');
    const refusal = `"system:serviceaccount:${namespace}:late" cannot patch resource "configmaps"`;
    await until('p', { state: 'Failed', reason: 'Forbidden', message: expect.stringContaining(refusal) });
    expect(await read('a')).toBeUndefined();
    await grant([everything], 'late');
    await until('p', { state: 'Succeeded' });
  });

  test('are checked before a pipe’s container runs', async () => {
    const { apply, until, queue } = await newNamespace([
      { ...everything, apiGroups: ['plenum.dev'] },
      { ...everything, verbs: ['get'] },
    ]);
    await apply('p', piped());
    await until('p', {
      state: 'Failed',
      message: expect.stringContaining('cannot create resource "secrets"'),
    });
    expect(await queue.tasks()).toEqual([]);
  });

  test('to name an account are those to create a pod, or to impersonate that account', async () => {
    const { grant, namespace } = await newNamespace();
    const writesPlans = { apiGroups: ['plenum.dev'], resources: ['plans'], verbs: ['*'] };
    async function author(name, ...rules) {
      await grant([writesPlans, ...rules], name);
      return plansIn(new KubeClient(await plane.connectAs(namespace, name)), namespace);
    }
    const bare = await author('bare');
    const podMaker = await author('pods', { apiGroups: [''], resources: ['pods'], verbs: ['create'] });
    const trusted = await author('trusted', {
      apiGroups: [''],
      resources: ['serviceaccounts'],
      resourceNames: ['planner'],
      verbs: ['impersonate'],
    });
    const spec = applying(configMap('a'));
    const refusal = /would act as the service account/;

    await eventually(() => podMaker.apply('p', spec));
    await eventually(() => trusted.apply('q', spec));
    await expect(bare.apply('r', spec)).rejects.toThrow(refusal);
    await expect(bare.edit('p', { spec: { resources: { a: { data: { b: 'c' } } } } })).rejects.toThrow(
      refusal,
    );
    await expect(trusted.edit('q', { spec: { serviceAccountName: 'pods' } })).rejects.toThrow(refusal);
    await bare.edit('p', { metadata: { labels: { team: 'a' } } });
  });
});

describe.concurrent('a pipe', () => {
  test('keeps its output through a change elsewhere, and replaces it when its inputs change', async () => {
    const { apply, until, runPipe, secret, configMap: read, queue } = await newNamespace();
    await apply('p', piped());
    await runPipe('p', 'make', 'one');
    const { status, metadata } = await until('p', { state: 'Succeeded' });
    const first = status.pipes.cert;
    // A release that named it otherwise would make every user's keys anew.
    expect(first).toBe('p-cert-f8a2b42647');
    expect(await secret(first)).toMatchObject({
      data: { out: btoa('one') },
      metadata: { ownerReferences: [{ uid: metadata.uid }] },
    });

    await apply('p', piped({ note: 'second' }));
    await until('p', {
      state: 'Succeeded',
      pipes: { cert: first },
      tasks: { make: { reason: 'Unchanged' } },
    });
    expect((await read('user')).data).toEqual({ secret: first, note: 'second' });
    expect(await queue.tasks()).toHaveLength(1);

    await apply('p', { ...piped(), run: 'other', tasks: { ...piped().tasks, other: pipe('other') } });
    await runPipe('p', 'other', 'aside');
    await until('p', { state: 'Succeeded', pipes: { cert: first } });

    await apply('p', piped({ size: 2 }));
    await until('p', { tasks: { make: { state: 'Running' } } });
    expect(await secret(first)).toBeDefined();
    await runPipe('p', 'make', 'two');
    const second = (await until('p', { state: 'Succeeded' })).status.pipes.cert;
    expect(secretValue(await secret(second), 'out')).toBe('two');
    expect((await read('user')).data.secret).toBe(second);
    await eventually(async () => expect(await secret(first)).toBeUndefined());
  });

  test('keyed a-b and one keyed a_b get distinct, valid names, in a plan with a name of 60 letters', async () => {
    const { apply, until, runPipe, secret } = await newNamespace();
    const name = 'p'.repeat(60);
    await apply(name, {
      run: 'all',
      tasks: { all: parallel('x', 'y'), x: pipe('a-b'), y: pipe('a_b') },
      resources: { maker: { image: toolbox } },
    });
    await Promise.all([runPipe(name, 'x', 'dash'), runPipe(name, 'y', 'underscore')]);
    const { pipes } = (await until(name, { state: 'Succeeded' })).status;
    expect(secretValue(await secret(pipes['a-b']), 'out')).toBe('dash');
    expect(secretValue(await secret(pipes.a_b), 'out')).toBe('underscore');
  });

  test('that failed runs again on request', async () => {
    const { apply, edit, until, taskOf, runPipe, kubelet } = await newNamespace();
    await apply('p', piped());
    const { name } = (await taskOf('p', 'make')).metadata;
    await kubelet.exit(name, 2);
    await until('p', {
      state: 'Failed',
      reason: 'TaskFailed',
      message: expect.stringContaining(`plenum task logs ${name}`),
    });
    await edit('p', { metadata: { annotations: { 'plenum.dev/rerun': 'now' } } });
    await runPipe('p', 'make', 'one');
    await until('p', { state: 'Succeeded' });
  });

  test('that is under way survives a change elsewhere, and is canceled by a change of its inputs or a timeout', async () => {
    const { apply, taskOf, queue, until } = await newNamespace();
    await apply('p', piped());
    const first = (await taskOf('p', 'make')).metadata.name;
    await apply('p', piped({ note: 'second' }));
    expect(await taskOf('p', 'make')).toMatchObject({ metadata: { name: first }, spec: { cancel: false } });

    await apply('p', {
      ...piped({ size: 2 }),
      tasks: { ...piped().tasks, all: { ...serial('make', 'use'), timeout: '3s' } },
    });
    const { status } = await until('p', {
      state: 'Failed',
      reason: 'TimedOut',
      message: expect.stringContaining('all passed its timeout'),
    });
    expect(status.tasks.make.task).not.toBe(first);
    for (const name of [first, status.tasks.make.task]) await queue.until(name, { state: 'Canceled' });
  });

  test('whose plan was orphaned and made anew takes its output back', async () => {
    const { apply, until, runPipe, secret, namespace } = await newNamespace();
    await apply('p', piped());
    await runPipe('p', 'make', 'one');
    const name = (await until('p', { state: 'Succeeded' })).status.pipes.cert;
    await plane.client.delete(plans, { namespace, name: 'p' });
    const { uid } = (await apply('p', piped())).metadata;
    await until('p', { state: 'Running', reason: 'Terminating' });

    const orphan = { metadata: { ownerReferences: null } };
    await plane.client.patch(secrets, { namespace, name }, orphan);
    await plane.client.patch(configMaps, { namespace, name: 'user' }, orphan);
    await until('p', { state: 'Succeeded', pipes: { cert: name } });
    expect(await secret(name)).toMatchObject({
      data: { out: btoa('one') },
      metadata: { ownerReferences: [{ uid }] },
    });
  });
});

describe.concurrent('variables', () => {
  const withVariables = (next, resource) => ({
    run: 'all',
    tasks: {
      all: serial('vars', 'next'),
      vars: { outputVars: { envFile: '/shared/env' }, resources: ['maker'] },
      next,
    },
    resources: { maker: { image: toolbox }, next: resource },
  });

  test('that Kubernetes quotes in a refusal show in no status or Event', async () => {
    const { apply, until, runPipe, events: told } = await newNamespace();
    await apply(
      'p',
      withVariables({ resources: ['next'] }, configMap('a', {}, { labels: { a: '{{ vars.TOKEN }}' } })),
    );
    await runPipe('p', 'vars', 'TOKEN=hunter2 "<&>" \\\n');
    const plan = await until('p', {
      state: 'Failed',
      message: expect.stringContaining('"{{ vars.TOKEN }}"'),
    });
    await eventually(async () => expect((await told()).join()).toContain('Failed: next'));
    expect(JSON.stringify([plan, await told()])).not.toContain('hunter2');
  });

  test('reach a container by reference, and run it again when they are made anew', async () => {
    const { apply, edit, until, runPipe, namespace } = await newNamespace();
    await apply(
      'p',
      withVariables(pipe('k', 'next'), { image: toolbox, args: ['--token={{ vars.TOKEN }}'] }),
    );
    await runPipe('p', 'vars', 'TOKEN=hunter2');
    expect(JSON.stringify(await runPipe('p', 'next', 'one'))).not.toContain('hunter2');
    const { status } = await until('p', { state: 'Succeeded' });

    await plane.client.delete(secrets, { namespace, name: status.tasks.vars.output });
    await edit('p', { metadata: { annotations: { 'plenum.dev/rerun': '1' } } });
    await runPipe('p', 'vars', 'TOKEN=hunter3');
    await runPipe('p', 'next', 'two');
    expect((await until('p', { state: 'Succeeded' })).status.pipes.k).not.toBe(status.pipes.k);
  });

  test('that no line gives fail the task that uses them', async () => {
    const { apply, until, runPipe } = await newNamespace();
    await apply('p', withVariables({ resources: ['next'] }, configMap('a', { a: '{{ vars.token }}' })));
    await runPipe('p', 'vars', 'TOKEN=hunter2');
    await until('p', {
      state: 'Failed',
      reason: 'UnknownVariable',
      message: expect.stringContaining('{{ vars.token }}'),
    });
  });
});

test('a plan resumes after each restart of the operator, repeats nothing, and writes nothing once it has ended', async () => {
  const { apply, until, taskOf, store, kubelet, queue, rollOut, writes, namespace } = await newNamespace();
  const restart = async (meanwhile = async () => {}) => {
    await operator.stop();
    await meanwhile();
    operator = await startOperator();
  };
  const { resources, tasks: planTasks, params } = piped();
  await apply('p', {
    params,
    run: 'all',
    tasks: { ...planTasks, all: serial('make', 'web', 'use'), web: { resources: ['web'] } },
    resources: { ...resources, web: deployment('web') },
  });
  const task = await taskOf('p', 'make');
  await restart(async () => {
    await store(task, 'one');
    // Even the Task's own record of the result is lost.
    await kubelet.exit(task.metadata.name);
    await plane.client.delete(tasks, task.metadata);
  });
  await until('p', { tasks: { make: { state: 'Succeeded' }, web: { reason: 'Unhealthy' } } });
  expect(await queue.tasks()).toEqual([]);

  await restart(() => rollOut('web'));
  await until('p', { state: 'Succeeded' });
  expect(writes().filter((write) => !/status$|\/pods\//.test(write))).toEqual([
    `PATCH /api/v1/namespaces/${namespace}/configmaps/user`,
  ]);

  await restart();
  await operator.runtime.idle();
  expect(writes()).toEqual([]);
});
