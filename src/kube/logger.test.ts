import { expect, test } from 'vitest';
import { createLogger } from './logger.ts';

function logged(err: unknown): string {
  const lines: string[] = [];
  createLogger('info', { write: (line) => void lines.push(line) }).error({ err }, 'failed');
  return lines.join('');
}

function parseError(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    return error;
  }
}

const request = { headers: { authorization: 'hunter2' }, body: 'hunter2' };

test.each<[string, unknown]>([
  ['an attached request', Object.assign(new Error('refused'), { request, reason: request })],
  ['a cause’s request', new Error('outer', { cause: Object.assign(new Error('inner'), { request }) })],
  ['a cause that is no error', new Error('outer', { cause: request })],
  ['an aggregated error', new AggregateError([Object.assign(new Error('inner'), { request })])],
  ['a token', new TypeError('"Bearer hunter2" is an invalid header value.')],
  ['a URL’s password', new Error('Can’t reach postgresql://airflow:hunter2@db/airflow')],
  ['text that is no JSON', parseError('{"a": hunter2}')],
  ['an immutable struct', new Error('spec: Invalid value: {"env":{"a":"hunter2"}}: field is immutable')],
])('an error is logged with a stack, and without %s', (_, error) => {
  expect(JSON.parse(logged(error)).err.stack).toContain('logger.test.ts');
  expect(logged(error)).not.toContain('hunter2');
});

test('a redacted message keeps the field and the cause', () => {
  const error = new Error('spec.a: Invalid value: "x\\"y": must be a number');
  expect(JSON.parse(logged(error)).err.message).toBe('spec.a: Invalid value: [redacted]: must be a number');
});

test('a long message and a cycle of causes are cut', () => {
  const error = new Error('x'.repeat(100_000));
  error.cause = error;
  expect(logged(error).length).toBeLessThan(50_000);
});
