import { z } from 'zod';
import { dataKey, keyRef, nameRef, objectName } from '../fields.ts';
import { blockPerChoice, immutable, validated } from '../rules.ts';

export const subPath = z
  .string()
  .max(512)
  .regex(/^[^\\\n\r\t]*$/, 'must be a path with no backslash or line break')
  .meta(validated({ rule: "!self.matches('(^|/)[.][.](/|$)')", message: 'subPath must not contain ..' }));

const bucketName = z
  .string()
  .max(255)
  .regex(/^[a-zA-Z0-9][-._a-zA-Z0-9]*$/, 'must be the bare name of a bucket');

const stacklandStorage = z
  .strictObject({
    bucketRef: bucketName.optional().describe('An existing bucket, which Plenum never deletes. Immutable.'),
    accessKeyRef: objectName
      .optional()
      .describe('A Secret with that bucket’s `access-key-id` and `secret-access-key`. Immutable.'),
    subPath: subPath.optional().describe('A folder in the bucket. Immutable.'),
  })
  .meta(
    validated(immutable('bucketRef', 'accessKeyRef', 'subPath'), {
      rule: 'has(self.bucketRef) == has(self.accessKeyRef)',
      message: 'give both bucketRef and accessKeyRef for an existing bucket, or neither for a new one',
    }),
  );

const s3 = z
  .strictObject({
    bucket: bucketName.describe('The bucket, which must exist. Immutable.'),
    endpointUrl: z
      .string()
      .max(512)
      .regex(/^https?:\/\/[^\s@]+$/, 'must be an http or https URL with no credentials in it')
      .optional()
      .describe('The store’s address. AWS if absent. Immutable.'),
    subPath: subPath.optional().describe('A folder in the bucket. Immutable.'),
    region: z
      .string()
      .max(64)
      .regex(/^[-a-zA-Z0-9]+$/)
      .optional()
      .describe('The bucket’s region.'),
    forcePathStyle: z.boolean().default(false).describe('Put the bucket in the path, not the host name.'),
    credentialsSecretRef: nameRef
      .extend({
        accessKeyIdPath: dataKey.default('access-key-id').describe('The key that holds the access key id.'),
        secretAccessKeyPath: dataKey
          .default('secret-access-key')
          .describe('The key that holds the secret key.'),
      })
      .optional()
      .describe('A Secret with an access key. If absent, pods use their own cloud identity.'),
    caSecretRef: keyRef.optional().describe('The PEM certificate of a private CA that the store uses.'),
  })
  .meta(validated(immutable('bucket', 'endpointUrl', 'subPath')));

const fields = z.strictObject({
  type: z
    .enum(['stackland-storage', 's3'])
    .default('stackland-storage')
    .describe('The platform’s own store, or any S3 endpoint. Immutable.'),
  stacklandStorage: stacklandStorage
    .optional()
    .describe(
      'With no `bucketRef`, Plenum makes a bucket and a key confined to it, which outlive the cluster by 30 days. Immutable.',
    ),
  s3: s3.optional().describe('A bucket of your own.'),
});

const fixedPlace = immutable('type', 'stacklandStorage');
const blockOfType = blockPerChoice('type', {
  'stackland-storage': { block: 'stacklandStorage', optional: true },
  s3: { block: 's3' },
});

export const storage = fields.meta(validated(fixedPlace, blockOfType));

export const fixedUnlessNone = fixedPlace.map((fixed) => ({
  ...fixed,
  rule: `self.type == 'none' || oldSelf.type == 'none' || (${fixed.rule})`,
}));

export const logStorage = fields
  .extend({
    type: z
      .enum(['stackland-storage', 's3', 'none'])
      .default('stackland-storage')
      .describe(
        'The platform’s own store, any S3 endpoint, or `none` to keep no logs. Changes only to or from `none`.',
      ),
  })
  .meta(validated(fixedUnlessNone, blockOfType));

export type Storage = z.output<typeof storage>;

/** A bucket that Plenum makes. */
export const defaultStorage: Storage = { type: 'stackland-storage' };

export function isMadeByPlenum({ s3, stacklandStorage: existing }: Omit<Storage, 'type'>): boolean {
  return !s3 && !existing?.bucketRef;
}
