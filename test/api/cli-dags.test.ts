import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { annotations } from '../../src/api/labels.ts';
import { secretData } from '../../src/kube/objects.ts';
import { configMaps, secrets } from '../../src/kube/resources.ts';
import { connectS3, pushMarkerKey, withBucket } from '../../src/storage/bucket.ts';
import { eventually } from '../support/eventually.ts';
import { startSeaweedFs } from '../support/seaweedfs.ts';
import {
  createCluster,
  expectFailure,
  folderOf,
  json,
  namespace,
  plane,
  plenum,
  report,
  scratch,
  start,
} from './cli-fixture.ts';

describe('dags', () => {
  const requestOf = (cluster: any) => cluster.metadata.annotations?.[annotations.syncRequest];
  const answerSync = (revision: string, problem?: object) =>
    report(
      (cluster) => ({ dags: { revision, problem, syncRequest: requestOf(cluster) } }),
      (cluster) => requestOf(cluster) !== cluster.status?.dags?.syncRequest,
    );

  it('sync reports the answer to its own request: the revision, or why there is none', async () => {
    await createCluster();
    const first = json('dags', 'sync', 'demo');
    await answerSync('abc');
    expect(await first).toEqual({ revision: 'abc' });

    const second = plenum('dags', 'sync', 'demo');
    await answerSync('abc', { reason: 'Unreachable', message: 'Check the address.' });
    await expectFailure(second, '(Unreachable): Check the address.', 'keeps running revision abc');
  });

  it('push refuses a Git source', async () => {
    await createCluster();
    await expectFailure(
      plenum('dags', 'push', 'demo', scratch),
      'takes its DAGs from Git',
      'plenum dags sync demo',
    );
  });

  it("push replaces a ConfigMap's files, but never with nothing", async () => {
    const before = await folderOf({ 'a.py': '1', 'b.py': '1', 'lib/c.py': '1' });
    const { metadata, spec } = await json('create', 'demo', '--dags', before, '--no-wait');
    const after = await folderOf({
      'a.py': '1',
      'b.py': '2',
      'logo.png': Buffer.of(0, 255),
      '.env': 'KEY=1',
    });
    const stored = () => plane.client.get(configMaps, { namespace, name: spec.dags.configMap.name });
    const untouched = await stored();
    await expectFailure(plenum('dags', 'push', 'demo', after), 'Nothing was pushed', 'lib/c.py', '--delete');
    expect(await stored()).toEqual(untouched);
    const pushing = json('dags', 'push', 'demo', after, '--delete');
    await answerSync('def');
    expect(await pushing).toEqual({ written: ['b.py', 'logo.png'], removed: ['lib/c.py'], revision: 'def' });

    await expectFailure(plenum('dags', 'push', 'demo', await folderOf({})), 'holds no files');
    const files = await stored();
    expect([files?.data, files?.binaryData]).toEqual([{ 'a.py': '1', 'b.py': '2' }, { 'logo.png': 'AP8=' }]);
    expect(files?.metadata.ownerReferences).toMatchObject([{ uid: metadata.uid }]);
  });

  it('push --watch follows saves by rename, and outlives a push that fails', async () => {
    await createCluster({ dags: { source: 'configMap', configMap: { name: 'files' } } });
    const folder = await folderOf({ 'a.py': '0' });
    const watching = start(['dags', 'push', 'demo', folder, '--watch', '--no-sync', '-n', namespace]);
    const expectPushed = (content: string) =>
      eventually(async () => {
        expect((await plane.client.get(configMaps, { namespace, name: 'files' }))?.data).toEqual({
          'a.py': content,
        });
      });
    const save = async (content: string) => {
      await writeFile(join(folder, 'a.py~'), content);
      await rename(join(folder, 'a.py~'), join(folder, 'a.py'));
    };
    await expectPushed('0');
    await save('1');
    await expectPushed('1');
    await save('#'.repeat(2 ** 21));
    await eventually(() => expect(watching.printed.stderr).toContain('at most 1 MiB'));
    await save('2');
    await expectPushed('2');
    watching.child.kill('SIGINT');
    expect((await watching.exit).code).toBe(0);
  });

  it("push mirrors a folder into a bucket, and spares task logs and what is outside the cluster's folder", async () => {
    const store = await startSeaweedFs();
    onTestFinished(() => store.stop());
    const access = { ...store, bucket: 'shared', forcePathStyle: true };
    await (await connectS3(access)).createBucket({ Bucket: 'shared' });
    const strangers = ['team-b/x.py', 'team/logs/dag_id=a/1.log'];
    await withBucket(access, undefined, (bucket) =>
      Promise.all(strangers.map((key) => bucket.put(key, Buffer.from('x')))),
    );
    const { accessKeyId, secretAccessKey } = store.credentials;
    const data = secretData({ 'access-key-id': accessKeyId, 'secret-access-key': secretAccessKey });
    await plane.client.create(secrets, { metadata: { namespace, name: 'key' }, data });
    const s3 = {
      bucket: 'shared',
      endpointUrl: store.endpointUrl,
      forcePathStyle: true,
      credentialsSecretRef: { name: 'key' },
    };
    const at = (subPath: string) => ({ type: 's3', s3: { ...s3, subPath } });
    await createCluster({
      dags: { source: 's3', maxSize: '1Ki', s3: at('team') },
      taskLogs: at('team/logs'),
    });
    const push = async (files: Record<string, string>, ...flags: string[]) =>
      json('dags', 'push', 'demo', await folderOf(files), '--no-sync', ...flags);

    await push({ 'a.py': '1', 'b.py': '1', lib: '1', 'é &/gone.py': '' });
    const next = { 'a.py': '1', 'b.py': '2', 'lib/c.py': '1' };
    await expect(push(next)).rejects.toThrow(/gone\.py[^]*--delete/);
    expect(await push(next, '--delete')).toEqual({
      written: ['b.py', 'lib/c.py'],
      removed: ['lib', 'é &/gone.py'],
    });
    await expect(push({ 'big.py': '#'.repeat(2000) })).rejects.toThrow('more than maxSize');

    // A key that is too long for the store ends the push halfway.
    const marker = () =>
      withBucket(access, undefined, (bucket) => bucket.get(`team/${pushMarkerKey}`).then(text));
    await expect(push({ ...next, 'a.py': '2', [`${'long/'.repeat(300)}d.py`]: '' })).rejects.toThrow(
      'shared',
    );
    expect(await marker()).toContain('not finished');
    await push(next);
    const keys: string[] = [];
    await withBucket(access, undefined, async (bucket) => {
      for await (const { key } of bucket.list()) if (!key.endsWith('/')) keys.push(key);
    });
    expect(keys.toSorted()).toEqual([...strangers, 'team/a.py', 'team/b.py', 'team/lib/c.py'].toSorted());
  });
});
