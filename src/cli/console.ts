import { identityOf } from '../server/console/app.ts';
import { serveConsole } from '../server/console/serve.ts';
import { openPrivately } from './browser.ts';
import { Failure } from './failure.ts';
import type { Session } from './session.ts';

interface Options {
  browser: boolean;
  port?: number;
}

export async function openConsole(session: Session, { browser, port }: Options): Promise<void> {
  const { output, progress } = session;
  const { client, connection, namespace } = await session.kubernetesToChange();
  const user = { client, namespace, context: connection.context };
  // Report an unreachable cluster or an expired login here, rather than on the page.
  await identityOf(user);

  const running = await serveConsole(user, port).catch((error: NodeJS.ErrnoException) => {
    if (error.syscall !== 'listen') throw error;
    throw new Failure(
      `Can't listen on port ${port} (${error.code}).`,
      'Choose another --port, or leave it out.',
    );
  });
  session.onClose(() => running.close());
  const interrupted = session.interrupted();

  const { url } = running;
  await output.result({ url }, () => url);
  if (browser && !(await openPrivately(url, session.signal)))
    progress.note('Found no browser to start, so open the address yourself.');
  progress.note('Keep the address to yourself: it acts with your rights until you press Ctrl+C.');
  await interrupted;
}
