import type { ErrorHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Logger } from 'pino';
import type { ZodError } from 'zod';
import { ApiError } from '../client/error.ts';
import { isFault } from '../fault.ts';
import { KubeError, messageOf } from '../kube/errors.ts';
import { storageReasons } from '../storage/reasons.ts';

export function notFound(message: string): ApiError {
  return new ApiError(404, 'NotFound', message);
}

export function tooLarge(message: string): ApiError {
  return new ApiError(413, 'TooLarge', message);
}

const issuesShown = 5;

export function invalid({ issues }: ZodError): ApiError {
  const shown = issues.slice(0, issuesShown).map(({ path, message }) => {
    return path.length > 0 ? `${path.join('.')}: ${message}` : message;
  });
  if (issues.length > issuesShown) shown.push(`and ${issues.length - issuesShown} more`);
  return new ApiError(422, 'Invalid', `${shown.join('; ')}.`);
}

/** The one place where a throw becomes a response. */
export function answerErrors(log: Logger): ErrorHandler {
  return (error, c) => {
    const { status, reason, message } = toApiError(error);
    // The route, not the path: a link's path is a credential.
    const route = c.req.routePath;
    if (status >= 500 && !c.req.raw.signal.aborted) log.error({ err: error, route }, 'request failed');
    const headers = status === 401 ? { 'www-authenticate': 'Bearer' } : undefined;
    return Response.json({ reason, message }, { status, headers });
  };
}

function toApiError(error: Error): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof HTTPException) return new ApiError(error.status, 'BadRequest', error.message);
  if (error instanceof KubeError) {
    const message = error.status === 401 ? 'Kubernetes does not accept this credential.' : error.message;
    return new ApiError(error.status, error.reason || 'Unknown', message);
  }
  if (isFault(error))
    return new ApiError(
      error.reason === storageReasons.ObjectNotFound ? 404 : 503,
      error.reason.name,
      error.message,
    );
  // The store's failures arrive as faults, so a socket's error is the API server's.
  if ('code' in error) return new ApiError(502, 'Unreachable', `Can't reach Kubernetes: ${messageOf(error)}`);
  return new ApiError(500, 'InternalError', messageOf(error));
}
