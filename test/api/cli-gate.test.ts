import { createHash, randomBytes } from 'node:crypto';
import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { airflowClusters } from '../../src/api/airflow/cluster.ts';
import {
  folderCheckKey,
  folderCheckPart,
  folderCheckPrefix,
  folderCheckRequest,
  revisionRequest,
} from '../../src/api/airflow/gate.ts';
import { annotations } from '../../src/api/labels.ts';
import { dagFolderLink } from '../../src/dag-files/listing-checks.ts';
import { maxFolderBytes, unpackFolder } from '../../src/dag-files/packed-folder.ts';
import { configMaps } from '../../src/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import {
  condition,
  createCluster,
  expectFailure,
  folderOf,
  json,
  namespace,
  plane,
  plenum,
  repo,
  report,
  start,
  stored,
} from './cli-fixture.ts';

const at = '2026-01-01T00:00:00Z';
const history = [
  { number: 7, revision: 'bad', arrivedAt: at, verdict: 'Held' },
  { number: 6, revision: 'good', arrivedAt: at, verdict: 'Passed', dagCount: 3, liveAt: at, live: true },
  { number: 5, revision: 'old', arrivedAt: at, verdict: 'Unchecked', dagCount: 2, liveAt: at },
];
const problems = [
  { file: 'etl.py', message: 'SyntaxError: \x1b[2Jinvalid' },
  { message: 'The tests failed.' },
];
const held = {
  revision: 'good',
  history,
  candidate: { revision: 'bad', verdict: 'Held', problems, problemCount: 3 },
};
const finance = { extraDags: [{ name: 'finance', git: { repo } }] };

const run = (...args: string[]) => start([...args, '-n', namespace]);
const annotationsNow = async () => (await stored())?.metadata.annotations ?? {};
const annotation = (key: string) =>
  eventually(async () => {
    const found = Object.entries(await annotationsNow()).find(([name]) => name.startsWith(key));
    expect(found).toBeDefined();
    return found!;
  });
const shows = ({ printed }: ReturnType<typeof run>, text: string) =>
  eventually(() => expect(printed.stderr).toContain(text));

describe('sync', () => {
  it('returns only once the candidate has passed and Airflow has parsed it', async () => {
    await createCluster();
    const syncing = run('dags', 'sync', 'demo', '-o', 'json');
    const [, syncRequest] = await annotation(annotations.syncRequest);
    for (const [verdict, reason] of [
      ['Checking', 'CheckUnavailable'],
      ['Passed', 'Checking'],
    ] as const) {
      await report({
        dags: {
          revision: 'good',
          syncRequest,
          parsed: true,
          history,
          candidate: { revision: 'new', verdict },
        },
        conditions: [condition('DAGsSynced', false, reason, `It is ${verdict}.`)],
      });
      await shows(syncing, `It is ${verdict}.`);
    }
    await report({ dags: { revision: 'newer', syncRequest, parsed: false } });
    await shows(syncing, 'Waiting for Airflow to parse revision newer');
    const newer = { number: 8, revision: 'newer', arrivedAt: at, verdict: 'Passed' };
    await report({
      dags: { revision: 'newer', syncRequest, parsed: true, history: [newer], importErrors: [problems[0]] },
    });

    const { code, stdout, stderr } = await syncing.exit;
    expect([code, JSON.parse(stdout)]).toEqual([0, { revision: 'newer' }]);
    expect(stderr).toMatch(/changed again[^]*can't import:\s+etl\.py\s+SyntaxError: invalid/);
  });

  it('fails for each hold and rollback, but only of the chosen sources', async () => {
    await createCluster(finance);
    const syncWith = async (dags: object, extra: object, ...flags: string[]) => {
      const before = (await annotationsNow())[annotations.syncRequest];
      const syncing = plenum('dags', 'sync', 'demo', ...flags);
      await report(
        ({ metadata }) => {
          const syncRequest = metadata.annotations[annotations.syncRequest];
          return {
            dags: { ...dags, syncRequest },
            extraDags: [{ name: 'finance', ...extra, syncRequest }],
            conditions: [condition('DAGsSynced', false, 'RevisionHeld')],
          };
        },
        ({ metadata }) => metadata.annotations?.[annotations.syncRequest] !== before,
      );
      return syncing;
    };
    await expectFailure(
      syncWith(held, { revision: 'old', rolledBackFrom: 'good' }),
      'Revision bad is held:\n  etl.py\n    SyntaxError: invalid\n  The tests failed.\n  and 1 more problem',
      'demo keeps running revision good',
      'plenum dags promote demo -n',
      'A rollback keeps revision good',
      'plenum dags promote demo --source finance',
    );
    const history = [{ number: 3, revision: 'bad', arrivedAt: '2030-01-02T03:04:05Z', verdict: 'Held' }];
    await expectFailure(
      syncWith(held, { revision: 'old', rolledBackFrom: 'bad', history }, '--source', 'finance'),
      'has not passed the gate',
    );
    expect(await syncWith(held, { revision: 'fine' }, '--source', 'finance')).toMatchObject({ code: 0 });
  });

  it('says what it waited for when it times out', async () => {
    await createCluster();
    const syncing = plenum('dags', 'sync', 'demo', '--timeout', '4s');
    const [, syncRequest] = await annotation(annotations.syncRequest);
    await report({
      dags: { revision: 'good', syncRequest, candidate: { revision: 'new', verdict: 'Checking' } },
      conditions: [condition('DAGsSynced', false, 'CheckUnavailable', 'The quota is used up.')],
    });
    await expectFailure(syncing, 'after 4s: The quota is used up.');
  });
});

it('history and status show a hold, a check and a rollback', async () => {
  await createCluster({ extraDags: [...finance.extraDags, { name: 'sales', git: { repo } }] });
  await report({
    dags: held,
    extraDags: [
      { name: 'finance', revision: 'old', rolledBackFrom: 'good' },
      { name: 'sales', revision: 'old', candidate: { revision: 'new', verdict: 'Checking' } },
    ],
  });
  expect(await json('dags', 'history', 'demo')).toEqual(history);
  expect((await plenum('dags', 'history', 'demo')).stdout).toMatch(
    /^bad +2026\S+ +Held +- +-\ngood +\S+ +Passed +3 +now, for \w+\nold +\S+ +Unchecked +2 +earlier$/m,
  );
  await expectFailure(plenum('dags', 'history', 'demo', '--source', 'sales'), 'has no history yet');

  const { stdout } = await plenum('status', 'demo');
  expect(stdout).toMatch(/revision bad, held[^]*Rolled back: +from revision good[^]*new, being checked/);
  expect(stdout).toMatch(/etl\.py\s+SyntaxError: invalid[^]*dags promote demo/);
});

describe('promote and rollback', () => {
  async function ask(...args: string[]) {
    await createCluster();
    await report({ dags: { ...held, revisionRequest: { id: 'earlier' } } });
    const running = run('dags', ...args);
    const [, value] = await annotation(annotations.revisionRequest);
    return { running, request: revisionRequest.parse(JSON.parse(value)) };
  }

  it('wait for their answer and for Airflow, and leave no request behind', async () => {
    const { running, request } = await ask('rollback', 'demo', 'ol');
    expect(request).toMatchObject({ action: 'rollback', source: 'dags', revision: 'ol', newest: 7 });
    const dags = { revision: 'old', rolledBackFrom: 'bad', revisionRequest: { id: request.id } };
    await report({ dags: { ...dags, parsed: false } });
    await shows(running, 'Waiting for Airflow to parse revision old');
    await report({ dags: { ...dags, parsed: true } });
    expect(await running.exit).toMatchObject({
      code: 0,
      stdout: 'demo is at revision old. It stays there until the source changes from bad.\n',
    });
    expect(await annotationsNow()).toEqual({});
  });

  it('fail with a refusal', async () => {
    const { running, request } = await ask('promote', 'demo');
    expect(request.action).toBe('promote');
    await report({ dags: { ...held, revisionRequest: { id: request.id, refusal: 'Nothing is held.' } } });
    await expectFailure(running.exit, 'Nothing is held.', 'dags history demo');
    expect(await annotationsNow()).toEqual({});
    await expectFailure(plenum('dags', 'rollback', 'demo', ''), 'is not a revision');
  });

  it("leave someone else's request alone", async () => {
    const { running } = await ask('promote', 'demo');
    const theirs = { [annotations.revisionRequest]: 'theirs' };
    await plane.client.patch(
      airflowClusters,
      { namespace, name: 'demo' },
      { metadata: { annotations: theirs } },
    );
    await expectFailure(running.exit, 'replaced or removed');
    expect(await annotationsNow()).toEqual(theirs);
  });
});

describe('check', () => {
  /** Reads the request and its folder, as the operator does. */
  async function received() {
    const [key, value] = await annotation(folderCheckPrefix);
    const [id, request] = [key.slice(folderCheckPrefix.length), folderCheckRequest.parse(JSON.parse(value))];
    const parts = await Promise.all(
      Array.from({ length: request.parts }, (_, index) =>
        plane.client.get(configMaps, { namespace, name: folderCheckPart('demo', id, index) }),
      ),
    );
    const packed = Buffer.concat(
      parts.map((part) => Buffer.from(part!.binaryData![folderCheckKey]!, 'base64')),
    );
    expect(createHash('sha256').update(packed).digest('hex')).toBe(request.sha256);
    expect(parts[0]?.metadata.ownerReferences).toMatchObject([{ name: 'demo', controller: false }]);
    return { id, request, ...(await unpackFolder(packed)) };
  }
  async function expectNothingLeft() {
    const names = (await plane.client.list(configMaps, { namespace })).map(({ metadata }) => metadata.name);
    expect([names.filter((name) => name.includes('-check-')), await annotationsNow()]).toEqual([[], {}]);
  }

  it('sends what a push would, in parts, and prints its own result', async () => {
    await createCluster(finance);
    const data = randomBytes(2_000_000);
    const folder = await folderOf({ 'a.py': '1', 'lib/data.bin': data, '.env': 'KEY=1' });
    const checking = run('dags', 'check', 'demo', folder, '--source', 'finance');
    const { id, request, files } = await received();
    expect(request).toMatchObject({ source: 'finance', parts: 3 });
    expect(files.map(({ path }) => path)).toEqual(['a.py', 'lib/data.bin']);
    expect(files[1]?.content.equals(data)).toBe(true);

    const other = { id: 'other', problems, problemCount: 2 };
    await report({
      folderChecks: [other],
      conditions: [condition('DAGGateReady', false, 'No', 'No pod yet.')],
    });
    await shows(checking, 'No pod yet.');
    await report({ folderChecks: [other, { id, dagCount: 2, removedDags: ['nightly'] }] });
    expect(await checking.exit).toMatchObject({
      code: 0,
      stdout: `${folder} passes, with 2 DAGs.\nLive DAGs that it lacks: nightly.\n`,
    });
    await expectNothingLeft();
  });

  it('lays out what a Git source includes, and fails with the problems', async () => {
    await createCluster({
      dags: { git: { repo, subPath: './team/dags/', include: ['team', 'bin/run.sh'] } },
    });
    const root = await folderOf({
      'team/dags/a.py': '',
      'team/q.sql': '',
      'bin/run.sh': '',
      'bin/other': '',
    });
    await chmod(join(root, 'bin/run.sh'), 0o755);
    const checking = plenum('dags', 'check', 'demo', join(root, 'team/dags'));
    const { id, files, links } = await received();
    expect(files.map(({ path, executable }) => [path, executable])).toEqual([
      ['team/dags/a.py', false],
      ['team/q.sql', false],
      ['bin/run.sh', true],
    ]);
    expect(links).toEqual([{ path: dagFolderLink, target: 'team/dags' }]);
    await report({ folderChecks: [{ id, problems, problemCount: 2 }] });
    await expectFailure(checking, 'found 2 problems');
    expect((await checking).stdout).toBe('etl.py\n  SyntaxError: invalid\nThe tests failed.\n');

    const partial = join(await folderOf({ 'team/dags/a.py': '' }), 'team/dags');
    await expectFailure(plenum('dags', 'check', 'demo', partial), 'includes bin/run.sh, but there is no');
  });

  it('lays out a Git source from its root, if its requirements are outside the DAG folder', async () => {
    await createCluster({
      dags: { git: { repo, subPath: 'dags' } },
      dependencies: { requirementsRef: { dagSource: {} } },
      trustDagAuthors: true,
    });
    const root = await folderOf({ 'dags/a.py': '', 'requirements.txt': '', 'README.md': '' });
    const checking = plenum('dags', 'check', 'demo', join(root, 'dags'));
    const { id, files, links } = await received();
    expect(files.map(({ path }) => path)).toEqual(['dags/a.py', 'requirements.txt']);
    expect(links).toEqual([{ path: dagFolderLink, target: 'dags' }]);
    await report({ folderChecks: [{ id, dagCount: 0 }] });
    expect(await checking).toMatchObject({ code: 0 });
  });

  it('cleans up when it is interrupted or times out', async () => {
    await createCluster();
    const folder = await folderOf({ 'a.py': '1' });
    const checking = run('dags', 'check', 'demo', folder);
    await received();
    checking.child.kill('SIGINT');
    await expectFailure(checking.exit, 'Interrupted');
    await expectNothingLeft();
    await expectFailure(plenum('dags', 'check', 'demo', folder, '--timeout', '1s'), 'no result after 1s');
    await expectNothingLeft();
  });

  it('refuses a folder that is too large', async () => {
    await createCluster();
    const check = async (content: Buffer) =>
      plenum('dags', 'check', 'demo', await folderOf({ big: content }));
    await expectFailure(
      check(Buffer.alloc(maxFolderBytes + 1)),
      'a check takes at most 32',
      'largest file is big',
    );
    await expectFailure(check(randomBytes(15_000_000)), 'when compressed');
    await expectNothingLeft();
  });
});
