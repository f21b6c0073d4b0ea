import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { plans } from '../../src/api/plans/plan.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { timestamp } from '../../src/kube/clock.ts';
import { configMaps, deployments, jobs } from '../../src/kube/resources.ts';
import { checkManifests } from '../../src/validation/manifests.ts';
import { eventually } from '../support/eventually.ts';
import { everything, plansIn } from '../support/plans.ts';
import { toolbox } from '../support/tasks.ts';
import {
  applying,
  configMap,
  containers,
  deployment,
  newNamespace,
  parallel,
  pipe,
  piped,
  plane,
  serial,
} from './plans-fixture.ts';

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
