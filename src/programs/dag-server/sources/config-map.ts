import { createHash } from 'node:crypto';
import { parsePaths, pathsAnnotation } from '../../../dag-files/folder-config-map.ts';
import { Fault } from '../../../fault.ts';
import { referenceReasons } from '../../../storage/reasons.ts';
import type { ConfigMapContent, ReferenceReader, Source } from './source.ts';

export function configMapSource(name: string, references: ReferenceReader): Source {
  return {
    async list() {
      const { data, annotations } = await requireConfigMap(references, name);
      const paths = parsePaths(name, annotations[pathsAnnotation]);
      const contents = new Map(
        Object.entries(data).map(([key, content]) => [
          {
            path: paths.get(key) ?? key,
            size: content.length,
            // A ConfigMap keeps no modes, so a script is known by its first line.
            executable: content.toString('latin1', 0, 2) === '#!',
            fingerprint: createHash('sha256').update(content).digest('hex'),
          },
          content,
        ]),
      );
      return {
        files: [...contents.keys()],
        links: [],
        async download(files, save) {
          const wanted = new Set(files);
          for (const [file, content] of contents) if (wanted.has(file)) await save(file, [content]);
        },
      };
    },
  };
}

export async function requireConfigMap(references: ReferenceReader, name: string): Promise<ConfigMapContent> {
  const content = await references.configMap(name);
  if (content) return content;
  throw new Fault(
    referenceReasons.ConfigMapNotFound,
    `The ConfigMap "${name}" does not exist. Create it in this namespace.`,
  );
}
