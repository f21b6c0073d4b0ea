// What the API server does with a CRD's structural schema, beyond checking types.
import type { Schema } from '../api/crd.ts';
import { isRecord } from '../kube/json.ts';
import type { FieldPath, Violation } from './finding.ts';

export interface Field {
  path: FieldPath;
  value: unknown;
  schema: Schema;
}

export function schemaOfKey({ properties, additionalProperties }: Schema, key: string): Schema | undefined {
  if (properties && Object.hasOwn(properties, key)) return properties[key];
  return typeof additionalProperties === 'object' ? additionalProperties : undefined;
}

/** Drops the known fields that are null, then fills in defaults. */
export function withDefaults(value: unknown, schema: Schema | undefined): unknown {
  if (!schema) return value;
  if (Array.isArray(value)) return value.map((item) => withDefaults(item, schema.items));
  if (!isRecord(value)) return value;
  const defaults = Object.entries(schema.properties ?? {}).map(
    ([key, field]) => [key, field.default] as const,
  );
  const given = Object.entries(value).filter(([key, field]) => field !== null || !schemaOfKey(schema, key));
  return Object.fromEntries(
    [...new Map([...defaults, ...given])]
      .filter(([, field]) => field !== undefined)
      .map(([key, field]) => [key, withDefaults(field, schemaOfKey(schema, key))]),
  );
}

/** A value and all within it that the schema describes. */
export function* fieldsOf(
  value: unknown,
  schema: Schema | undefined,
  path: FieldPath = [],
): Generator<Field> {
  if (!schema) return;
  yield { path, value, schema };
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* fieldsOf(item, schema.items, [...path, index]);
  } else if (isRecord(value)) {
    for (const [key, field] of Object.entries(value)) {
      yield* fieldsOf(field, schemaOfKey(schema, key), [...path, key]);
    }
  }
}

/** The keywords that reach the CRD through `.meta()`, which zod itself doesn't check. */
export function checkKeywords({ path, value, schema }: Field): Violation[] {
  if (Array.isArray(value)) return repeatedItems(path, value, schema);
  if (!isRecord(value)) return [];
  const { minProperties = 0, maxProperties = Infinity } = schema as Record<string, number | undefined>;
  const size = Object.keys(value).length;
  if (size > maxProperties) return [{ path, message: `must have at most ${maxProperties} entries` }];
  if (size < minProperties) return [{ path, message: `must have at least ${minProperties} entries` }];
  return [];
}

function repeatedItems(path: FieldPath, items: unknown[], schema: Schema): Violation[] {
  if ((schema['x-kubernetes-list-type'] ?? 'atomic') === 'atomic') return [];
  const keys = schema['x-kubernetes-list-map-keys'] as string[] | undefined;
  const identities = items.map((item) =>
    JSON.stringify(keys && isRecord(item) ? keys.map((key) => item[key]) : item),
  );
  return identities.flatMap((identity, index) => {
    const first = identities.indexOf(identity);
    const message = `has the same ${keys?.join(' and ') ?? 'value'} as item ${first}; keep one`;
    return first < index ? [{ path: [...path, index], message }] : [];
  });
}
