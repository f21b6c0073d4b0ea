import {
  celEnv,
  celFunc,
  celMethod,
  CelScalar,
  isCelError,
  parse,
  plan,
  type CelInput,
  type CelResult,
} from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import type { Schema } from '../api/crd.ts';
import type { Rule } from '../api/rules.ts';
import { isRecord } from '../kube/json.ts';
import { parseQuantity } from '../kube/quantity.ts';
import type { Violation } from './finding.ts';
import { schemaOfKey, type Field } from './structure.ts';

const { BOOL, DOUBLE, INT, STRING } = CelScalar;

// Kubernetes adds quantities to CEL. Here they are plain numbers.
const quantities = [
  celFunc('quantity', [STRING], DOUBLE, parseQuantity),
  celMethod('isLessThan', DOUBLE, [DOUBLE], BOOL, function (other) {
    return this < other;
  }),
  celMethod('isGreaterThan', DOUBLE, [DOUBLE], BOOL, function (other) {
    return this > other;
  }),
  celMethod('compareTo', DOUBLE, [DOUBLE], INT, function (other) {
    return BigInt(Math.sign(this - other));
  }),
];

export const ruleEnvironment = celEnv({ funcs: [...strings, ...quantities] });

/** Leaves out the rules that read `oldSelf`, because there is no stored object to compare with. */
export function creationRules(schema: Schema): Rule[] {
  return schema['x-kubernetes-validations']?.filter(({ rule }) => !/\boldSelf\b/.test(rule)) ?? [];
}

export function checkRules({ path, value, schema }: Field): Violation[] {
  return creationRules(schema).flatMap(({ rule, message, messageExpression, fieldPath = '' }) => {
    const self = toCel(value, schema);
    const result = evaluate(rule, self);
    if (result === true) return [];
    const composed = messageExpression && evaluate(messageExpression, self);
    const reason = typeof composed === 'string' ? composed : (message ?? `must satisfy ${rule}`);
    return {
      path: [...path, ...fieldPath.split('.').filter(Boolean)],
      message: isCelError(result) ? `${reason} (${result.message})` : reason,
    };
  });
}

const programs = new Map<string, (bindings: { self: CelInput }) => CelResult>();

function evaluate(expression: string, self: CelInput): CelResult {
  const program = programs.get(expression) ?? plan(ruleEnvironment, parse(expression));
  programs.set(expression, program);
  return program({ self });
}

/** CEL keeps integers and doubles apart, by the schema's type. */
function toCel(value: unknown, schema: Schema = {}): CelInput {
  if (Array.isArray(value)) return value.map((item) => toCel(item, schema.items));
  if (isRecord(value)) {
    return new Map(
      Object.entries(value).map(([key, field]) => [key, toCel(field, schemaOfKey(schema, key))]),
    );
  }
  return Number.isInteger(value) && schema.type !== 'number' ? BigInt(value as number) : (value as CelInput);
}
