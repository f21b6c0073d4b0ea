import { ApiError } from '../client/error.ts';
import { tooLarge } from './errors.ts';

export interface JsonLimits {
  /** As compact JSON. */
  bytes: number;
  /** Of objects and arrays inside each other. */
  depth: number;
}

/** Refuses a value beyond `limit`. It stops at the limit, so a huge value costs no more than that. */
export function checkJsonLimits(what: string, value: unknown, limit: JsonLimits): void {
  let bytes = 0;
  const spend = (count: number) => {
    bytes += count;
    if (bytes > limit.bytes) {
      throw tooLarge(`${what} is larger than ${kibibytes(limit.bytes)}. Keep bulky content in a file.`);
    }
  };
  const visit = (member: unknown, depth: number): void => {
    if (typeof member === 'number' && !Number.isFinite(member)) {
      throw new ApiError(422, 'Invalid', `${what} holds ${member}, which JSON can't. Write it as a string.`);
    }
    if (typeof member !== 'object' || member === null) return spend(jsonBytes(member));
    if (depth === limit.depth) {
      throw new ApiError(422, 'TooDeep', `${what} nests deeper than ${limit.depth} levels. Flatten it.`);
    }
    const members: unknown[] = Array.isArray(member) ? member : Object.values(member);
    spend(Math.max(members.length + 1, 2));
    if (!Array.isArray(member)) for (const key of Object.keys(member)) spend(jsonBytes(key) + 1);
    for (const inner of members) visit(inner, depth + 1);
  };
  visit(value, 0);
}

function jsonBytes(scalar: unknown): number {
  return Buffer.byteLength(JSON.stringify(scalar ?? null));
}

export function kibibytes(bytes: number): string {
  return bytes % 2 ** 20 === 0 ? `${bytes / 2 ** 20} MiB` : `${Math.round(bytes / 1024)} KiB`;
}
