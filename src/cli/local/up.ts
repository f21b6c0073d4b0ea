import { airflowImages } from '../../local/images/catalog.ts';
import * as local from '../../local/index.ts';
import type { Session } from '../session.ts';

interface Options {
  example?: boolean;
  online?: boolean;
  everyAirflow?: boolean;
  newestAirflow?: boolean;
}

export async function up(session: Session, options: Options): Promise<void> {
  const { example, online } = options;
  const cluster = await local.up({ online, progress: session.progress });
  const wanted = options.everyAirflow ? airflowImages : options.newestAirflow ? airflowImages.slice(-1) : [];
  for (const image of wanted) await local.addImage(image, session.progress);
  if (example) return (await import('./example.ts')).runExample(session, cluster);
  await session.output.result(
    cluster,
    () => 'The local cluster is up. For kubectl and helm: eval "$(plenum local env)"',
  );
}
