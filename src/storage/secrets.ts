import { X509Certificate } from 'node:crypto';
import { Fault } from '../fault.ts';
import { own } from '../kube/json.ts';
import type { ConfigMap, Secret } from '../kube/objects.ts';
import { referenceReasons } from './reasons.ts';

export type SecretData = Record<string, Buffer>;

/** Reads the decoded data of a Secret in one namespace; undefined if there is no such Secret. */
export type SecretReader = (name: string) => Promise<SecretData | undefined>;

export interface SecretKeyRef {
  name: string;
  /** `ca.crt` if absent. */
  key?: string | undefined;
}

/** Turns the base64 `data` of a Kubernetes object into bytes. */
export function decodeData(data: Record<string, string> = {}): SecretData {
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64')]));
}

export function configMapFiles({ data = {}, binaryData }: ConfigMap): Record<string, Buffer> {
  const texts = Object.entries(data).map(([key, text]) => [key, Buffer.from(text)] as const);
  return { ...Object.fromEntries(texts), ...decodeData(binaryData) };
}

export function secretReader(get: (name: string) => Promise<Secret | undefined>): SecretReader {
  return async (name) => {
    const secret = await get(name);
    return secret && decodeData(secret.data);
  };
}

export async function requireSecret(read: SecretReader, name: string): Promise<SecretData> {
  const data = await read(name);
  if (!data)
    throw new Fault(
      referenceReasons.SecretNotFound,
      `The Secret "${name}" does not exist. Create it in this namespace.`,
    );
  return data;
}

/** The text under a key, without the line ends that `echo ... | base64` and editors leave behind. */
export function requireKey(data: SecretData, secret: string, key: string): string {
  const value = own(data, key)
    ?.toString()
    .replace(/[\r\n]+$/, '');
  if (!value)
    throw new Fault(
      referenceReasons.SecretKeyNotFound,
      `The Secret "${secret}" has no value for the key "${key}". Add it.`,
    );
  return value;
}

/** The PEM certificates that a `caSecretRef` names. */
export async function readCertificateAuthority(read: SecretReader, ref: SecretKeyRef): Promise<string> {
  const key = ref.key ?? 'ca.crt';
  const pem = requireKey(await requireSecret(read, ref.name), ref.name, key);
  if (!isCertificate(pem)) {
    throw new Fault(
      referenceReasons.InvalidSecret,
      `The key "${key}" of the Secret "${ref.name}" holds no certificate. Put the CA's certificate there, as PEM.`,
    );
  }
  return `${pem}\n`;
}

function isCertificate(pem: string): boolean {
  try {
    return new X509Certificate(pem).raw.length > 0;
  } catch {
    return false;
  }
}
