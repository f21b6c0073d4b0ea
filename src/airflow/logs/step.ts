import type { Storage } from '../../api/airflow/storage.ts';
import { isFault } from '../../fault.ts';
import { sameJson } from '../../kube/json.ts';
import { secretData, secretValue, type Secret } from '../../kube/objects.ts';
import { secrets } from '../../kube/resources.ts';
import { withBucket } from '../../storage/bucket.ts';
import { keyPrefix, resolveLocation, type BucketAccess } from '../../storage/location.ts';
import { provideBucket } from '../buckets/provide.ts';
import type { StepContext } from '../engine/context.ts';
import { done, outcomeOfFault, type StepOutcome } from '../engine/outcome.ts';
import { childMetadata, childName } from '../names.ts';
import { fromSecret, type PodPart } from '../pod/base.ts';
import { configEnv } from '../pod/env.ts';
import { logReasons } from './reasons.ts';

const caFolder = '/etc/plenum/log-store';

/** Its value is what pods need for logs in S3. While new settings don't work, they keep the last that did. */
export async function taskLogs(step: StepContext): Promise<StepOutcome<PodPart>> {
  const storage = step.cluster.spec.taskLogs;
  if (!storage)
    return {
      ...done(logReasons.LogsNotKept, 'Task logs go with their pods. Set spec.taskLogs to keep them.'),
      value: {},
    };

  const lastGood = step.child(secrets, childName(step.cluster, 'log-connection'));
  try {
    const connection = await applyConnection(step, storage, lastGood);
    return {
      ...done(logReasons.LogStorageReady, 'Task logs are kept in S3.'),
      value: remoteLogging(connection),
    };
  } catch (error) {
    if (!isFault(error)) throw error;
    return { ...outcomeOfFault(error), value: lastGood ? remoteLogging(lastGood) : {}, requeueAfterMs: 5000 };
  }
}

async function applyConnection(
  step: StepContext,
  storage: Storage,
  lastGood: Secret | undefined,
): Promise<Secret> {
  const access = await resolveLocation(await provideBucket(step, 'logs', storage), step.readSecret);
  const data = secretData({
    connection: airflowConnection(access),
    folder: `s3://${access.bucket}/${keyPrefix(access.subPath)}`,
    ...(access.ca && { 'ca.crt': access.ca }),
  });
  // Without a key, pods use their workload identity, which the operator can't test.
  if (access.credentials && !sameJson(data, lastGood?.data ?? {})) {
    await withBucket(access, AbortSignal.timeout(20_000), (bucket) => bucket.check('write'));
  }
  return step.apply(secrets, { metadata: childMetadata(step.cluster, 'log-connection', 'config'), data });
}

function airflowConnection({ credentials, endpointUrl, region, forcePathStyle, ca }: BucketAccess): string {
  return JSON.stringify({
    conn_type: 'aws',
    login: credentials?.accessKeyId,
    password: credentials?.secretAccessKey,
    extra: {
      endpoint_url: endpointUrl,
      region_name: region ?? (endpointUrl && 'us-east-1'),
      verify: ca && `${caFolder}/ca.crt`,
      config_kwargs: {
        s3: { addressing_style: forcePathStyle ? 'path' : 'virtual' },
        // Many stores other than AWS answer the default checksums with a 411.
        request_checksum_calculation: 'when_required',
        response_checksum_validation: 'when_required',
      },
    },
  });
}

function remoteLogging(connection: Secret): PodPart {
  const { name } = connection.metadata;
  const env = [
    ...configEnv({
      logging: { remote_logging: 'True', remote_log_conn_id: 'plenum_logs', delete_local_logs: 'True' },
    }),
    fromSecret('AIRFLOW__LOGGING__REMOTE_BASE_LOG_FOLDER', name, 'folder'),
    fromSecret('AIRFLOW_CONN_PLENUM_LOGS', name, 'connection'),
  ];
  if (!secretValue(connection, 'ca.crt')) return { container: { env } };
  return {
    container: { env, volumeMounts: [{ name: 'plenum-log-store', mountPath: caFolder, readOnly: true }] },
    spec: {
      volumes: [
        {
          name: 'plenum-log-store',
          secret: { secretName: name, items: [{ key: 'ca.crt', path: 'ca.crt' }] },
        },
      ],
    },
  };
}
