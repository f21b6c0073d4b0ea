// Turns a folder on a user's disk into a ConfigMap source.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Fault } from '../fault.ts';
import { isRecord } from '../kube/json.ts';
import { listFolder } from './folder.ts';
import { formatBytes } from './format-bytes.ts';
import { dagFileReasons } from './reasons.ts';

/** Keys can't hold `/`, so this annotation maps keys to paths, as a JSON object. Other keys are their own path. */
export const pathsAnnotation = 'plenum.dev/paths';

// Kubernetes' limits. Annotations get 256 KiB in all, of which a little is left for other tools.
const maxDataBytes = 2 ** 20;
const maxAnnotationBytes = 250 * 2 ** 10;

export interface FolderConfigMap {
  data: Record<string, string>;
  /** Base64. */
  binaryData: Record<string, string>;
  annotations: Record<typeof pathsAnnotation, string>;
}

export async function folderToConfigMap(folder: string): Promise<FolderConfigMap> {
  const files = await listFolder(folder);
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (total > maxDataBytes) {
    const largest = files.reduce((a, b) => (b.size > a.size ? b : a));
    throw new Fault(
      dagFileReasons.SourceTooLarge,
      `${folder} holds ${formatBytes(total)}, and a ConfigMap at most 1 MiB. The largest file is ${largest.path} (${formatBytes(largest.size)}). Remove files, or use a git or s3 source.`,
    );
  }

  const data: FolderConfigMap['data'] = {};
  const binaryData: FolderConfigMap['binaryData'] = {};
  const paths: Record<string, string> = {};
  for (const { path, absolutePath } of files) {
    const key = keyFor(path);
    const content = await readFile(absolutePath);
    if (isUtf8(content) && !content.includes(0)) data[key] = content.toString();
    else binaryData[key] = content.toString('base64');
    if (key !== path) paths[key] = path;
  }

  const annotation = JSON.stringify(paths);
  if (Buffer.byteLength(annotation) > maxAnnotationBytes)
    throw new Fault(
      dagFileReasons.SourceTooLarge,
      `${folder} holds ${files.length} files, whose paths don't fit in a ConfigMap's 256 KiB of annotations. Remove files, or use a git or s3 source.`,
    );
  return { data, binaryData, annotations: { [pathsAnnotation]: annotation } };
}

export function parsePaths(name: string, annotation = '{}'): Map<string, string> {
  try {
    const paths: unknown = JSON.parse(annotation);
    if (isRecord(paths)) {
      const pairs = Object.entries(paths);
      if (pairs.every(([, path]) => typeof path === 'string')) return new Map(pairs as [string, string][]);
    }
  } catch {
    // Refused below, like any other wrong shape.
  }
  throw new Fault(
    dagFileReasons.InvalidSource,
    `The annotation ${pathsAnnotation} of the ConfigMap "${name}" must be a JSON object from keys to paths, such as {"q.sql": "sql/q.sql"}. Correct or remove it.`,
  );
}

/** A ConfigMap keeps no modes, so a script is known by its first line. */
export const isScript = (content: Buffer): boolean => content.toString('latin1', 0, 2) === '#!';

/** A path that is a valid key is its own. Others get a digest, which keeps `a/b.py` and `a_b.py` apart. */
function keyFor(path: string): string {
  if (/^(?!\.\.|__proto__$)[\w.-]{1,253}$/.test(path)) return path;
  const digest = createHash('sha256').update(path).digest('hex').slice(0, 10);
  return `${digest}-${path.replaceAll(/[^\w.-]/g, '_').slice(-100)}`;
}
