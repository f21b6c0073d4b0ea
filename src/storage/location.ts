import type { Agent } from 'node:http';
import { Fault } from '../fault.ts';
import { referenceReasons } from './reasons.ts';
import {
  readCertificateAuthority,
  requireKey,
  requireSecret,
  type SecretKeyRef,
  type SecretReader,
} from './secrets.ts';

/** A folder in a bucket, as a spec names it. It refers to Secrets and holds none. */
export interface BucketLocation {
  bucket: string;
  /** AWS if absent. */
  endpointUrl?: string | undefined;
  region?: string | undefined;
  forcePathStyle: boolean;
  subPath?: string | undefined;
  /** If absent, the pod's own cloud identity is used. */
  credentialsSecretRef?: { name: string; accessKeyIdPath: string; secretAccessKeyPath: string } | undefined;
  caSecretRef?: SecretKeyRef | undefined;
}

export interface AccessKey {
  accessKeyId: string;
  secretAccessKey: string;
}

/** How to reach an S3 service. */
export interface S3Connection {
  endpointUrl?: string | undefined;
  region?: string | undefined;
  credentials?: AccessKey | undefined;
  /** PEM certificates to trust. */
  ca?: string | undefined;
  /** Makes the connections instead, through a port-forward for instance. `ca` is then ignored. */
  agent?: Agent | undefined;
}

/** A location with its Secrets read: all that a `Bucket` needs. */
export interface BucketAccess extends S3Connection {
  bucket: string;
  forcePathStyle: boolean;
  subPath?: string | undefined;
}

/** Reads the Secrets that a location refers to. Throws a `Fault` that names the one at fault. */
export async function resolveLocation(location: BucketLocation, read: SecretReader): Promise<BucketAccess> {
  const { credentialsSecretRef, caSecretRef, ...place } = location;
  return {
    ...place,
    credentials: credentialsSecretRef && (await readAccessKey(read, credentialsSecretRef)),
    ca: caSecretRef && (await readCertificateAuthority(read, caSecretRef)),
  };
}

async function readAccessKey(
  read: SecretReader,
  ref: NonNullable<BucketLocation['credentialsSecretRef']>,
): Promise<AccessKey> {
  const data = await requireSecret(read, ref.name);
  const accessKeyId = requireKey(data, ref.name, ref.accessKeyIdPath).trim();
  if (!/^[\x21-\x7e]+$/.test(accessKeyId))
    throw new Fault(
      referenceReasons.InvalidSecret,
      `The key "${ref.accessKeyIdPath}" of the Secret "${ref.name}" is not an access key ID. Correct it.`,
    );
  return { accessKeyId, secretAccessKey: requireKey(data, ref.name, ref.secretAccessKeyPath).trim() };
}

/** What every key under `subPath` starts with: `a/b/` for `/a/b`, and nothing for the bucket's root. */
export function keyPrefix(subPath = ''): string {
  return subPath
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .map((part) => `${part}/`)
    .join('');
}

/** The Secrets that a location refers to. */
export function secretNamesOf({ credentialsSecretRef, caSecretRef }: BucketLocation): string[] {
  return [credentialsSecretRef, caSecretRef].flatMap((ref) => ref?.name ?? []);
}

export function urlOf({ bucket, subPath }: Pick<BucketLocation, 'bucket' | 'subPath'>): string {
  return `s3://${bucket}/${keyPrefix(subPath)}`;
}
