import type { Readable } from 'node:stream';

/** Headers for users' content on our origin: browsers must not sniff its type, run it or cache it. */
const untrustedContentHeaders = {
  'x-content-type-options': 'nosniff',
  'content-security-policy': "sandbox; default-src 'none'",
  'cache-control': 'no-store',
};

export const plainText = 'text/plain; charset=utf-8';

/** Sends `source`, or the `chunks` made of it. If the reader leaves, even before the first byte, `source` is destroyed. */
export function streamed(
  request: Request,
  source: Readable,
  headers: Record<string, string>,
  chunks: AsyncIterable<Uint8Array> = source,
): Response {
  const stop = () => void source.destroy();
  // A failure reaches the reader through the iterator, which may not have begun.
  source.on('error', () => undefined);
  // Hono answers HEAD with the GET route, and drops the body unread.
  if (request.method === 'HEAD' || request.signal.aborted) stop();
  else request.signal.addEventListener('abort', stop, { once: true });

  // Not Readable.toWeb: in Node 20, a chunk that follows a cancel is an uncaught exception.
  const iterator = chunks[Symbol.asyncIterator]();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await iterator.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: stop,
  });
  return new Response(body, { headers: { ...untrustedContentHeaders, ...headers } });
}

export function download(name: string): Record<string, string> {
  return { 'content-disposition': `attachment; filename="${name.replaceAll(/[^-.\w]/g, '_')}"` };
}
