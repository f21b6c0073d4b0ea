import { createHmac } from 'node:crypto';

/** The keys in Airflow's `core.fernet_key`, which lists several during a rotation. Undefined if one is malformed. */
export function parseFernetKeys(text: string): Buffer[] | undefined {
  const keys = text.split(',').map((key) => key.trim());
  return keys.every((key) => /^[\w+/-]{43}=$/.test(key))
    ? keys.map((key) => Buffer.from(key, 'base64'))
    : undefined;
}

/** Whether a token was made with this key. Its last 32 bytes sign the rest, with the key's first half. */
export function isSignedBy(key: Buffer, token: string): boolean {
  const bytes = Buffer.from(token, 'base64');
  const signature = createHmac('sha256', key.subarray(0, 16)).update(bytes.subarray(0, -32)).digest();
  return signature.equals(bytes.subarray(-32));
}
