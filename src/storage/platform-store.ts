import type { IAM } from '@aws-sdk/client-iam';
import type { S3 } from '@aws-sdk/client-s3';
import { Fault } from '../fault.ts';
import { errorCode } from '../net/error-code.ts';
import { connectS3, withBucket } from './bucket.ts';
import { classifyS3Error } from './classify.ts';
import { clientConfig } from './client-config.ts';
import type { AccessKey, S3Connection } from './location.ts';
import { storageReasons } from './reasons.ts';

export interface PlatformStoreSettings extends S3Connection {
  endpointUrl: string;
  /** The admin key. */
  credentials: AccessKey;
  /** Where the IAM API is served, if not at `endpointUrl`. */
  iamEndpointUrl?: string | undefined;
}

/** A bucket, and the IAM user who may use it. */
export interface BucketUser {
  bucket: string;
  user: string;
}

const PolicyName = 'plenum-bucket';

/** The platform's S3 store, as its admin. Each step can be repeated, and every failure is a `Fault`. */
export class PlatformStore {
  readonly #settings: PlatformStoreSettings;

  constructor(settings: PlatformStoreSettings) {
    this.#settings = settings;
  }

  async ensureBucket(bucket: string, abortSignal?: AbortSignal): Promise<void> {
    await this.#asAdmin('create', bucket, ({ s3 }) =>
      ignoring(/^BucketAlready(OwnedByYou|Exists)$/, s3.createBucket({ Bucket: bucket }, { abortSignal })),
    );
  }

  /**
   * Makes a key that is good for one bucket alone. The store reveals a key only once, so any earlier key of
   * this user is assumed lost and revoked: call this only while you hold none.
   */
  grant({ bucket, user: UserName }: BucketUser, abortSignal?: AbortSignal): Promise<AccessKey> {
    return this.#asAdmin('make a key for', bucket, async ({ iam }) => {
      await ignoring(/^EntityAlreadyExists/, iam.createUser({ UserName }, { abortSignal }));
      // The policy comes first: SeaweedFS lets a user who has none do anything.
      await iam.putUserPolicy(
        { UserName, PolicyName, PolicyDocument: bucketPolicy(bucket) },
        { abortSignal },
      );
      await revokeKeys(iam, UserName, abortSignal);
      const { AccessKey: key } = await iam.createAccessKey({ UserName }, { abortSignal });
      if (!key?.AccessKeyId || !key.SecretAccessKey)
        throw new Fault(
          storageReasons.StorageError,
          `The store's IAM API made no key for the bucket "${bucket}". Check its log.`,
        );
      return { accessKeyId: key.AccessKeyId, secretAccessKey: key.SecretAccessKey };
    });
  }

  /** Deletes the user, its keys, and the bucket with all that it holds. */
  async remove({ bucket, user: UserName }: BucketUser, abortSignal?: AbortSignal): Promise<void> {
    await this.#asAdmin('delete', bucket, async ({ iam, s3 }) => {
      // Keys go first, so that nothing is written meanwhile and none outlives its policy.
      await ignoring(/^NoSuchEntity/, revokeKeys(iam, UserName, abortSignal));
      await ignoring(/^NoSuchEntity/, iam.deleteUserPolicy({ UserName, PolicyName }, { abortSignal }));
      await ignoring(/^NoSuchEntity/, iam.deleteUser({ UserName }, { abortSignal }));
      const access = { ...this.#settings, bucket, forcePathStyle: true };
      await ignoring(
        /^BucketNotFound$/,
        withBucket(access, abortSignal, (objects) => objects.deletePrefix('')),
      );
      await ignoring(/^NoSuchBucket$/, s3.deleteBucket({ Bucket: bucket }, { abortSignal }));
    });
  }

  async #asAdmin<T>(
    action: string,
    bucket: string,
    use: (apis: { s3: S3; iam: IAM }) => Promise<T>,
  ): Promise<T> {
    const { endpointUrl, iamEndpointUrl = endpointUrl, agent } = this.#settings;
    const sdk = await import('./sdk.ts');
    const iam = new sdk.IAM(clientConfig({ ...this.#settings, endpointUrl: iamEndpointUrl }));
    const s3 = await connectS3({ ...this.#settings, forcePathStyle: true });
    try {
      return await use({ s3, iam });
    } catch (error) {
      throw classifyS3Error(error, { endpointUrl, bucket, action });
    } finally {
      if (!agent) for (const client of [s3, iam]) client.destroy();
    }
  }
}

async function revokeKeys(iam: IAM, UserName: string, abortSignal?: AbortSignal): Promise<void> {
  const { AccessKeyMetadata = [] } = await iam.listAccessKeys({ UserName }, { abortSignal });
  for (const { AccessKeyId } of AccessKeyMetadata)
    await iam.deleteAccessKey({ UserName, AccessKeyId }, { abortSignal });
}

function bucketPolicy(bucket: string): string {
  const arn = `arn:aws:s3:::${bucket}`;
  return JSON.stringify({
    Version: '2012-10-17',
    Statement: [
      { Effect: 'Allow', Action: ['s3:ListBucket'], Resource: [arn] },
      {
        Effect: 'Allow',
        Action: ['s3:GetObject', 's3:PutObject', 's3:DeleteObject'],
        Resource: [`${arn}/*`],
      },
    ],
  });
}

/** Ignores the error that says that the work is already done. */
async function ignoring(done: RegExp, request: Promise<unknown>): Promise<void> {
  try {
    await request;
  } catch (error) {
    if (!done.test(error instanceof Fault ? error.reason.name : errorCode(error))) throw error;
  }
}
