import { childName, dagBucketPurpose } from '../../airflow/names.ts';
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import type { DagSource } from '../../api/airflow/dags.ts';
import { secretValue } from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';
import { resolveLocation, type BucketAccess } from '../../storage/location.ts';
import { secretReader } from '../../storage/secrets.ts';
import { seeStatus } from '../airflow/cluster.ts';
import { Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { titleOf } from './source.ts';

/** A source's bucket, with the key that the cluster itself uses. */
export async function dagBucketOf(
  session: Session,
  cluster: AirflowCluster,
  source: DagSource,
): Promise<BucketAccess> {
  const { client, namespace } = await session.kubernetes();
  const readSecret = secretReader((name) => client.get(secrets, { namespace, name }));
  const { s3, stacklandStorage } = source.spec.s3 ?? {};
  if (s3) return resolveLocation(s3, readSecret);

  const name = childName(cluster, `${dagBucketPurpose(source.name)}-bucket`);
  const published = await client.get(secrets, { namespace, name });
  const bucket = stacklandStorage?.bucketRef ?? secretValue(published, 'bucket');
  const endpointUrl = secretValue(published, 'endpoint-url');
  if (!published || !bucket)
    throw new Failure(`${titleOf(cluster, source)} has no bucket yet.`, seeStatus(cluster));
  const credentialsSecretRef = {
    name: stacklandStorage?.accessKeyRef ?? name,
    accessKeyIdPath: 'access-key-id',
    secretAccessKeyPath: 'secret-access-key',
  };
  const subPath = stacklandStorage?.subPath;
  return resolveLocation(
    {
      bucket,
      endpointUrl,
      region: secretValue(published, 'region'),
      subPath,
      forcePathStyle: true,
      credentialsSecretRef,
    },
    readSecret,
  );
}
