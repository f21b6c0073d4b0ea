import { Hono } from 'hono';
import type { Logger } from 'pino';
import type { KubeClient } from '../kube/client.ts';
import type { Clock } from '../kube/clock.ts';
import type { Connection } from '../kube/connection.ts';
import type { Attachments } from '../tasks/attachments.ts';
import { podOf, taskOf } from './addon-identity.ts';
import { addonRoutes, type AddonEnv } from './addon-routes.ts';
import { bearerCallers, bearerToken } from './caller.ts';
import { answerErrors, notFound } from './errors.ts';
import { linkRoutes, type LinkEnv } from './link-routes.ts';
import { openApiDocument } from './openapi.ts';
import { apiRoot, queueApi } from './queue-api.ts';
import { storedFiles } from './task-files.ts';

export interface ServerParts {
  /** Where callers' own tokens are sent. */
  connection: Connection;
  /** The operator's own client. Only the addon and link routes use it. */
  client: KubeClient;
  attachments: Attachments | undefined;
  clock: Clock;
  log: Logger;
}

/** The whole REST API. It keeps no state, so every replica serves it. */
export function restApi(parts: ServerParts): Hono {
  const { connection, attachments, log } = parts;
  let document: object | undefined;
  return new Hono()
    .get(`${apiRoot}/openapi.json`, (c) => c.json((document ??= openApiDocument())))
    .route('/', queueApi({ callerOf: bearerCallers(connection), files: storedFiles(attachments) }))
    .route('/', addonApi(parts))
    .route('/', linkApi(parts))
    .all('/api/*', (c) => {
      throw notFound(`There is no such ${c.req.method} route. ${apiRoot}/openapi.json lists them all.`);
    })
    .onError(answerErrors(log));
}

/** Serves only links. They have their own port, because every user of the cluster can reach it through the service proxy. */
export function linkApi({ client, attachments, log }: ServerParts): Hono<LinkEnv> {
  return new Hono<LinkEnv>()
    .use(`${apiRoot}/links/*`, async (c, next) => {
      c.set('operator', client);
      c.set('files', storedFiles(attachments));
      await next();
    })
    .route(apiRoot, linkRoutes)
    .onError(answerErrors(log));
}

function addonApi({ client: operator, attachments, clock }: ServerParts): Hono<AddonEnv> {
  return new Hono<AddonEnv>()
    .use(`${apiRoot}/addon/*`, async (c, next) => {
      const pod = await podOf(operator, bearerToken(c.req.raw));
      c.set('attempt', { operator, clock, pod, task: await taskOf(operator, pod) });
      c.set('attachments', attachments);
      await next();
    })
    .route(apiRoot, addonRoutes);
}
