import { pino, type DestinationStream, type Logger } from 'pino';
import { currentScope } from './log-scope.ts';

/** JSON lines. A line logged during a reconcile carries its id, and the field `err` gets a stack. */
export function createLogger(level: string, destination?: DestinationStream): Logger {
  return pino(
    {
      level,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: (error) => serializeError(error) },
      // A copy, because pino merges each line's own fields into it.
      mixin: () => ({ ...currentScope()?.fields }),
    },
    destination,
  );
}

interface SerializedError {
  type: string;
  message: string;
  stack?: string;
  cause?: SerializedError | undefined;
  errors?: SerializedError[] | undefined;
}

const maxMessageLength = 2000;
const maxDepth = 5;
const maxAggregated = 5;
/** HTTP clients attach whole requests to their errors, so only these properties are copied. */
const safeProperties = ['code', 'status', 'reason'];

function serializeError(error: unknown, depth = 1): SerializedError {
  if (!(error instanceof Error))
    return { type: typeof error, message: typeof error === 'string' ? redact(error) : '' };
  const message = redact(error.message);
  // The stack's first lines repeat the message, unredacted.
  const frames = error.stack?.replace(error.message, '').match(/^ {4}at .*$/gm) ?? [];
  const properties = Object.entries(error).filter(
    ([key, value]) => safeProperties.includes(key) && typeof value !== 'object',
  );
  const nested = (inner: unknown): SerializedError => serializeError(inner, depth + 1);
  return {
    type: error.name,
    message,
    ...Object.fromEntries(properties),
    stack: [`${error.name}: ${message}`, ...frames].join('\n'),
    ...(depth < maxDepth && {
      cause: error.cause === undefined ? undefined : nested(error.cause),
      errors: error instanceof AggregateError ? error.errors.slice(0, maxAggregated).map(nested) : undefined,
    }),
  };
}

/** The places where a message quotes its input. */
const quotedInput = [
  // Kubernetes' validation. For a patch that it can't decode, the value is the whole patched object.
  /(?<=(?:Invalid|Unsupported|Duplicate) value: )(?:"(?:\\.|[^"\\])*"|[^\s{]*\{.*\}|\[.*\])/g,
  // Server-side apply, for a value of the wrong type.
  /(?<=expected [^\n]{1,40}, got ).*/gs,
  // JSON.parse.
  /(?<=Unexpected token ).*(?= is not valid JSON)/gs,
  /(?<=\bBearer )\S+/g,
  // A URL's user and password.
  /(?<=:\/\/)[^\s/]+(?=@)/g,
];

function redact(message: string): string {
  return quotedInput
    .reduce((text, pattern) => text.replace(pattern, '[redacted]'), message)
    .slice(0, maxMessageLength);
}
