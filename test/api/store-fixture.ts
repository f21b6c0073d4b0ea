import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { secretData, secretValue } from '../../src/kube/objects.ts';
import * as kube from '../../src/kube/resources.ts';
import { readClusterObjects } from '../../src/programs/database-job/backups/cluster-objects.ts';
import { uploadBackup } from '../../src/programs/database-job/backups/upload.ts';
import { accountOf } from '../../src/plans/account.ts';
import { withBucket } from '../../src/storage/bucket.ts';
import { resolveLocation } from '../../src/storage/location.ts';
import { PlatformStore } from '../../src/storage/platform-store.ts';
import { secretReader } from '../../src/storage/secrets.ts';
import { eventually } from '../support/eventually.ts';
import { startSeaweedFs } from '../support/seaweedfs.ts';
import { movableClock, startPlatform } from './airflow-fixture.ts';

export const requestOf = (job) => {
  const { initContainers = [], containers } = job.spec.template.spec;
  return JSON.parse(
    [...initContainers, ...containers].flatMap(({ env }) => env).find(({ name }) => name === 'PLENUM_ORDER')
      .value,
  );
};

/** A platform with a real object store. Backups are really uploaded, though their dumps hold nothing of use. */
export async function startPlatformWithStore() {
  const [platform, store] = await Promise.all([startPlatform(), startSeaweedFs()]);
  const { client } = platform.plane;
  const { endpointUrl, credentials, folder } = store;
  const data = secretData({
    'access-key-id': credentials.accessKeyId,
    'secret-access-key': credentials.secretAccessKey,
  });
  await client.create(kube.secrets, { metadata: { namespace: 'plenum-system', name: 'store-admin' }, data });
  const [clock, admin, storeUsage] = [
    movableClock(),
    new PlatformStore({ ...store, bundled: true }),
    { ratio: 0.5 },
  ];
  const start = () =>
    platform.runOperator({
      clock,
      storeUsage,
      objectStore: { endpointUrl, secretName: 'store-admin', bundled: true },
    });
  await start();
  const dump = join(folder, 'test.dump');
  await writeFile(dump, 'a dump');

  /** Does what the Job's pod would, with its account's rights. */
  async function upload(job) {
    const { namespace } = job.metadata;
    const request = requestOf(job);
    const account = accountOf({ metadata: { namespace }, spec: job.spec.template.spec }, client);
    const objects = await eventually(() =>
      readClusterObjects(account, { namespace, name: request.cluster.name }),
    );
    const access = await resolveLocation(
      request.bucket,
      secretReader((name) => account.get(kube.secrets, { namespace, name })),
    );
    return withBucket(access, undefined, (bucket) =>
      uploadBackup(bucket, request, { dump, objects, fernetKey: 'key', now: clock.now }),
    );
  }

  async function playBackup(cluster) {
    const job = await cluster.runningJob('backup');
    const report = await upload(job);
    await platform.workloads.endJobWithReport(job, report);
    return report.backup.name;
  }

  return {
    platform,
    store,
    clock,
    admin,
    storeUsage,
    restartOperator: start,
    playBackup,
    /** A Ready cluster, whose Jobs from now on wait for the test. */
    async served(spec = {}) {
      const cluster = await platform.readyCluster(spec);
      cluster.inside.holdsJobs = true;
      return cluster;
    },
    /** As the CronJob would take one. */
    async nightly(cluster) {
      const { metadata, spec } = (
        await eventually(async () => (await cluster.child(kube.cronJobs, 'backup')).spec)
      ).jobTemplate;
      const job = await client.create(kube.jobs, {
        metadata: { ...metadata, ...cluster.childRef(`backup-${clock.now()}`) },
        spec,
      });
      const name = await playBackup(cluster);
      await cluster.until(({ status }) => expect(status.backups?.newest?.[0].name).toBe(name));
      await client.delete(kube.jobs, job.metadata);
      return name;
    },
    async requested(cluster) {
      const [, name] = await Promise.all([cluster.plenum('backup', cluster.ref.name), playBackup(cluster)]);
      return name;
    },
    async deleteWithBackup(cluster) {
      const [, name] = await Promise.all([cluster.remove(), playBackup(cluster)]);
      return name;
    },
    bucketOf: async (cluster, purpose) =>
      secretValue(await cluster.child(kube.secrets, `${purpose}-bucket`), 'bucket'),
    async stop() {
      await platform.stop();
      await store.stop();
    },
  };
}
