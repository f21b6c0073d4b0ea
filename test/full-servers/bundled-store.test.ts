// One volume, written by SeaweedFS 4.18 and then opened by the chart's release. The tests run in order.
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:http2';
import { S3 } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { run } from '../../src/local/run.ts';
import { packagePath } from '../../src/package-root.ts';
import { usedRatio } from '../../src/platform/bundled-store.ts';
import { PlatformStore } from '../../src/storage/platform-store.ts';
import { chartSeaweedFs, release } from '../support/chart-seaweedfs.ts';
import { eventually } from '../support/eventually.ts';
import { startSeaweedFs } from '../support/seaweedfs.ts';

const secret = 'only the neighbour may read this';
const large = randomBytes(9 * 1024 * 1024);
const users = {
  tenant: { bucket: 'tenant', user: 'tenant' },
  writer: { bucket: 'tenant', user: 'writer', keepsObjects: true },
  neighbour: { bucket: 'neighbour', user: 'neighbour' },
};

let newPath: string;
let store: Awaited<ReturnType<typeof startSeaweedFs>>;
let admin: PlatformStore;
const keys = {};

const s3With = (credentials) =>
  new S3({
    endpoint: store.endpointUrl,
    region: 'us-east-1',
    forcePathStyle: true,
    requestChecksumCalculation: 'WHEN_REQUIRED',
    maxAttempts: 1,
    credentials,
  });
const as = (name: keyof typeof users) => s3With(keys[name]);
const read = async (s3: S3, Bucket: string, Key: string) =>
  Buffer.from(await (await s3.getObject({ Bucket, Key })).Body!.transformToByteArray());

async function putInParts(s3: S3, Key: string, addPart) {
  const upload = { Bucket: 'tenant', Key };
  const { UploadId } = await s3.createMultipartUpload(upload);
  const ETag = await addPart({ ...upload, UploadId, PartNumber: 1 });
  await s3.completeMultipartUpload({
    ...upload,
    UploadId,
    MultipartUpload: { Parts: [{ ETag, PartNumber: 1 }] },
  });
}

async function copied(CopySource: string) {
  const Key = randomUUID();
  await as('tenant').copyObject({ Bucket: 'tenant', Key, CopySource });
  return read(as('tenant'), 'tenant', Key);
}

/** A length-delimited field of a protocol buffer, of under 128 bytes. */
function field(number: number, ...parts: (string | Buffer)[]) {
  const value = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([(number << 3) | 2, value.length]), value]);
}

/** Each is a way to the neighbour's file, and resolves to what it got. */
const flaws = {
  copy: () => copied('neighbour/secret'),
  async copyPart() {
    const [s3, Key] = [as('tenant'), randomUUID()];
    const copy = async (part) =>
      (await s3.uploadPartCopy({ ...part, CopySource: 'neighbour/secret' })).CopyPartResult!.ETag;
    await putInParts(s3, Key, copy);
    return read(s3, 'tenant', Key);
  },
  dotsInPath: () => read(as('tenant'), 'tenant', '../neighbour/secret'),
  dotsInCopySource: () => copied('tenant/../neighbour/secret'),
  async identityOverGrpc() {
    const [accessKeyId, secretAccessKey] = [randomBytes(8).toString('hex'), randomBytes(8).toString('hex')];
    const credentials = field(2, field(1, accessKeyId), field(2, secretAccessKey));
    const message = field(1, field(1, accessKeyId), credentials, field(3, 'Admin'));
    const session = connect(`http://127.0.0.1:${store.grpcPort}`);
    const call = session.request({
      ':method': 'POST',
      ':path': '/messaging_pb.SeaweedS3IamCache/PutIdentity',
      'content-type': 'application/grpc',
      te: 'trailers',
    });
    call.end(Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]));
    await once(call.resume(), 'close');
    session.close();
    return read(s3With({ accessKeyId, secretAccessKey }), 'neighbour', 'secret');
  },
};

async function openFlaws() {
  const open: string[] = [];
  for (const [name, attempt] of Object.entries(flaws))
    if ((await attempt().then(String, String)) === secret) open.push(name);
  return open;
}

beforeAll(async () => {
  newPath = await chartSeaweedFs();
  store = await startSeaweedFs();
  admin = new PlatformStore({ ...store, region: 'us-east-1', bundled: true });
  for (const [name, user] of Object.entries(users)) {
    await admin.ensureBucket(user.bucket);
    keys[name] = await admin.grant(user);
  }
  await eventually(() => as('neighbour').putObject({ Bucket: 'neighbour', Key: 'secret', Body: secret }));
  await as('tenant').putObject({ Bucket: 'tenant', Key: 'dag_id=a/é +.log', Body: large });
}, 60 * 60_000);
afterAll(() => store.stop());

test('the release that is tested is the one that the chart runs', async () => {
  expect(readFileSync(packagePath('chart/values.yaml'), 'utf8')).toContain(`seaweedfs:${release}\n`);
  expect(await run(['weed', 'version'], { env: { PATH: newPath } })).toContain(` ${release} `);
});

test('4.18 has each flaw, so the tests below can fail', async () => {
  expect(await openFlaws()).toEqual(Object.keys(flaws));
});

test('its volume opens whole, with every key', async () => {
  await store.restart(async (env) => void (env.PATH = newPath));
  await eventually(async () =>
    expect(String(await read(as('neighbour'), 'neighbour', 'secret'))).toBe(secret),
  );
  for (const name of ['tenant', 'writer'] as const)
    expect((await read(as(name), 'tenant', 'dag_id=a/é +.log')).equals(large)).toBe(true);
  for (const [name, user] of Object.entries(users))
    expect(await admin.grant(user, keys[name])).toBe(keys[name]);
});

test('no tenant reaches its neighbour any more', async () => {
  expect(await openFlaws()).toEqual([]);
  await as('tenant').putObject({ Bucket: 'tenant', Key: 'own', Body: 'mine' });
  expect(String(await copied('tenant/own'))).toBe('mine');
});

test.for(['old', 'new'])('a task’s key, if %s, writes in parts too and can’t delete', async (age) => {
  const s3 = age === 'old' ? as('writer') : s3With(await admin.grant({ ...users.writer, user: 'later' }));
  await eventually(() =>
    putInParts(s3, age, async (part) => (await s3.uploadPart({ ...part, Body: large })).ETag),
  );
  expect((await s3.listObjectsV2({ Bucket: 'tenant', Prefix: age })).Contents).toHaveLength(1);
  await expect(s3.deleteObject({ Bucket: 'tenant', Key: age })).rejects.toHaveProperty(
    'name',
    'AccessDenied',
  );
  await s3.deleteObjects({ Bucket: 'tenant', Delete: { Objects: [{ Key: age }] } }).catch(() => undefined);
  expect((await read(s3, 'tenant', age)).equals(large)).toBe(true);
});

test('its volume can be measured, and a bucket goes with its keys', async () => {
  await eventually(async () => expect(await usedRatio(store.metricsUrl)).toBeGreaterThan(0));
  await admin.remove('tenant', [users.tenant, users.writer]);
  expect(await admin.hasBucket('tenant')).toBe(false);
  await eventually(() =>
    expect(as('writer').listBuckets()).rejects.toHaveProperty('name', 'InvalidAccessKeyId'),
  );
});
