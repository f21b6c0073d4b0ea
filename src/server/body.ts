import type { MiddlewareHandler } from 'hono';
import type { z } from 'zod';
import { ApiError } from '../client/error.ts';
import { messageOf } from '../kube/errors.ts';
import { readAtMost } from '../net/read-at-most.ts';
import { YamlError } from '../yaml/problem.ts';
import { parseYaml } from '../yaml/read.ts';
import { tooLarge } from './errors.ts';
import { checkJsonLimits, kibibytes } from './json-limits.ts';

export const bodyLimit = { bytes: 2 ** 20, depth: 64 };

const formats = [
  {
    name: 'JSON',
    type: /^application\/(merge-patch\+)?json\s*(;|$)/i,
    bytes: bodyLimit.bytes,
    parse: JSON.parse,
  },
  // YAML is a hundred times slower to parse, and the controllers share this thread.
  { name: 'YAML', type: /^(application|text)\/(x-)?yaml\s*(;|$)/i, bytes: 2 ** 17, parse: parseYaml },
];

/** Reads a JSON or YAML body within the limits, and hands it to the route's validator as JSON. */
export const readDocument: MiddlewareHandler = async (c, next) => {
  const { url, method, headers, signal } = c.req.raw;
  const format = formats.find(({ type }) => type.test(headers.get('content-type') ?? ''));
  if (!format) {
    throw new ApiError(
      415,
      'UnsupportedMediaType',
      'Set Content-Type to application/json or application/yaml.',
    );
  }

  const bytes = await readBody(c.req.raw, format.bytes);
  if (!bytes) throw tooLarge(`A ${format.name} body may hold at most ${kibibytes(format.bytes)}.`);
  let document: unknown;
  try {
    document = format.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    if (error instanceof YamlError && error.kind === 'tooLarge')
      throw tooLarge(`The body is too large: ${error.message}.`);
    throw new ApiError(400, 'BadRequest', `The body is not valid ${format.name}: ${messageOf(error)}.`);
  }
  checkJsonLimits('The body', document, bodyLimit);

  const json = { 'content-type': 'application/json' };
  c.req.raw = new Request(url, { method, signal, headers: json, body: JSON.stringify(document) });
  await next();
};

async function readBody({ headers, body }: Request, limit: number): Promise<Buffer | undefined> {
  if (Number(headers.get('content-length')) > limit) return undefined;
  // Cancelling would close the socket before the refusal is sent.
  return body ? readAtMost(body.values({ preventCancel: true }), limit) : Buffer.alloc(0);
}

interface DocumentBody<Schema> {
  required: true;
  content: { 'application/json': { schema: Schema }; 'application/yaml': { schema: Schema } };
}

/** Declares the body of a route that has `readDocument` among its middleware. */
export function documentOf<Schema extends z.ZodType>(schema: Schema): DocumentBody<Schema> {
  return { required: true, content: { 'application/json': { schema }, 'application/yaml': { schema } } };
}
