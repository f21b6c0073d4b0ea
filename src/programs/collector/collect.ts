import type { KubeClient } from '../../kube/client.ts';
import { backoffMs, type Clock } from '../../kube/clock.ts';
import { hasStatus } from '../../kube/errors.ts';
import { dataFields, readFiles, readVariables } from './content.ts';
import { outputResources, type CollectRequest } from './protocol.ts';

/** The output is lost when the pod ends, so the write is retried through a short outage of the API server. */
const retryForMs = 2 * 60_000;

/** Stores what a container has left in `root`, and returns a line for the log. */
export async function collect(
  { path, format, object }: CollectRequest,
  { client, clock, root }: { client: KubeClient; clock: Clock; root: string },
): Promise<string> {
  const content = await { files: readFiles, variables: readVariables }[format](path, root);
  const title = `${object.kind} ${object.metadata.name}`;
  const giveUpAt = clock.now() + retryForMs;
  for (let failures = 1; ; failures++) {
    try {
      await client.create(outputResources[object.kind], { ...object, ...dataFields(object.kind, content) });
      return `Stored ${path} in ${title}.`;
    } catch (error) {
      // An earlier attempt's output is kept, since something may be using it already.
      if (hasStatus(error, 409) && error.reason === 'AlreadyExists') return `${title} is stored already.`;
      if (hasStatus(error, 400, 403, 413, 422) || clock.now() >= giveUpAt) throw error;
      await clock.sleep(backoffMs(failures, { firstMs: 500, longestMs: 10_000 }));
    }
  }
}
