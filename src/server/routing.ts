import { OpenAPIHono } from '@hono/zod-openapi';
import type { Env, MiddlewareHandler } from 'hono';
import { z } from 'zod';
import { dnsLabel, objectName } from '../api/fields.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Resource } from '../kube/resources.ts';
import { readDocument } from './body.ts';
import { requireRight } from './caller.ts';
import { invalid } from './errors.ts';
import type { TaskFiles } from './task-files.ts';

/** The context of the routes for users. Their only Kubernetes client has the caller's rights. */
export interface CallerEnv {
  Variables: { caller: KubeClient; files: TaskFiles };
}

export function router<E extends Env = CallerEnv>(): OpenAPIHono<E> {
  return new OpenAPIHono<E>({
    defaultHook: (result) => {
      if (!result.success) throw invalid(result.error);
    },
  });
}

export const inNamespace = z.object({ namespace: dnsLabel });
export const byName = inNamespace.extend({ name: objectName });

const refusal = z
  .object({ reason: z.string().describe('The cause, as one word.'), message: z.string() })
  .meta({ id: 'Refusal' });

interface Answer {
  description: string;
  content?: Record<string, { schema: z.ZodType }>;
}

/** Declares a route's responses: this one, or a refusal. */
export function answers(
  description: string,
  schema?: z.ZodType,
  { status = 200, type = 'application/json' } = {},
): Record<string, Answer> {
  return {
    [status]: { description, ...(schema && { content: { [type]: { schema } } }) },
    default: { description: 'A refusal.', content: { 'application/json': { schema: refusal } } },
  };
}

export const bytes = z.string().meta({ format: 'binary' });

export function pageOf(item: z.ZodType): z.ZodType {
  return z.object({
    items: z.array(item).describe('By name.'),
    next: z.string().optional().describe('The cursor of the next page, if there may be one.'),
  });
}

/** Checks the caller's right before it reads the body, because parsing is costly. */
export function readCallersDocument(verb: 'create' | 'patch', kind: Resource): MiddlewareHandler<CallerEnv> {
  return async (c, next) => {
    await requireRight(c.var.caller, verb, kind, c.req.param());
    await readDocument(c, next);
  };
}
