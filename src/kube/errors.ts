/** An error response from the API server. */
export class KubeError extends Error {
  override name = 'KubeError';
  readonly status: number;
  readonly reason: string;

  constructor(status: number, reason: string, message: string) {
    super(message);
    this.status = status;
    this.reason = reason;
  }

  static fromResponse(status: number, body: string): KubeError {
    try {
      const { reason = '', message = body } = JSON.parse(body) as { reason?: string; message?: string };
      return new KubeError(status, reason, message);
    } catch {
      return new KubeError(status, '', body.trim() || `The API server answered ${status}.`);
    }
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubeError {
  return error instanceof KubeError && statuses.includes(error.status);
}

/** The cluster has no such kind, as opposed to no such object. */
export function isUnknownKind(error: unknown): boolean {
  return hasStatus(error, 404) && /page not found|could not find the requested resource/.test(error.message);
}

/** Server-side apply answers with a 500 when the object doesn't fit its schema. */
export function isApplySchemaError(error: unknown): error is KubeError {
  return hasStatus(error, 500) && error.message.includes('typed patch');
}

/** If an admission policy denied the request, its message without Kubernetes' prefix. */
export function policyMessageOf({ message }: KubeError): string | undefined {
  return message.split(' denied request: ')[1];
}

/** For `.catch()`: turns errors with these statuses into `undefined`. */
export function tolerate(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...statuses)) throw error;
    return undefined;
  };
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
