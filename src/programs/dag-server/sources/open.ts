import type { SourceOrigin } from '../protocol.ts';
import { configMapSource } from './config-map.ts';
import { GitSource, type GitSurroundings } from './git/source.ts';
import { s3Source } from './s3.ts';
import type { Source } from './source.ts';

export function openSource(origin: SourceOrigin, surroundings: GitSurroundings): Source {
  if ('git' in origin) return new GitSource(origin.git, surroundings);
  if ('s3' in origin) return s3Source(origin.s3, surroundings.references);
  return configMapSource(origin.configMap.name, surroundings.references);
}
