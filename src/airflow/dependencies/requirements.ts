// pip reads a requirements file. This only learns whether a build is needed, and which other files pip will ask for.
import { posix } from 'node:path';
import { formatBytes } from '../../dag-files/format-bytes.ts';
import { quote } from '../../dag-files/quote.ts';
import { digest } from '../../kube/digest.ts';
import type { ConfigMap } from '../../kube/objects.ts';
import { own } from '../../kube/json.ts';
import { maxFileBytes } from '../../programs/dag-server/protocol.ts';
import { configMapFiles } from '../../storage/secrets.ts';
import { textDecoderFor } from '../../text-file.ts';
import type { DagServerLink } from '../dags/watches.ts';
import { Halt, missingKey, stalled } from '../engine/outcome.ts';
import { dependencyReasons } from './reasons.ts';

export interface Requirements {
  /** The file to give pip. */
  main: string;
  /** It, and those that it names with `-r` or `-c`. */
  files: Map<string, string>;
  /** Leaves out comments and line endings, so that editing those builds nothing. */
  fingerprint: string;
}

const reference = /^(?<flag>-[rc]|--requirement|--constraint)[\s=]*["']?(?<target>[^"'\s]+)/;
const isPackage = (line: string): boolean => /^([^-]|-e|--editable)/.test(line);

/** Undefined if they name no package. `read` throws if there is no such file. */
export async function readRequirements(
  read: (path: string) => Buffer | Promise<Buffer>,
  main: string,
): Promise<Requirements | undefined> {
  const files = new Map<string, string>();
  const visited = new Set<string>();
  let hasPackages = false;

  async function visit(path: string, onlyConstrains: boolean): Promise<void> {
    if (visited.has(`${onlyConstrains} ${path}`)) return;
    visited.add(`${onlyConstrains} ${path}`);
    const bytes = await read(path);
    const text = textDecoderFor(bytes).decode(bytes);
    files.set(path, text);
    for (const line of logicalLines(text)) {
      const { flag, target } = reference.exec(line)?.groups ?? {};
      const isConstraint = flag === '-c' || flag === '--constraint';
      if (!target) hasPackages ||= !onlyConstrains && isPackage(line);
      else if (/^https?:/i.test(target)) hasPackages ||= !isConstraint;
      else
        await visit(
          posix.isAbsolute(target) ? target : posix.join(posix.dirname(path), target),
          isConstraint,
        );
    }
  }
  await visit(main, false);
  if (!hasPackages) return undefined;
  return { main, files, fingerprint: digest([...files].map(([path, text]) => [path, logicalLines(text)])) };
}

export function requirementsInConfigMap(
  configMap: ConfigMap,
  main: string,
): Promise<Requirements | undefined> {
  const stored = configMapFiles(configMap);
  return readRequirements((key) => {
    const bytes = own(stored, key);
    if (!bytes) throw new Halt(missingKey('ConfigMap', configMap.metadata.name, key));
    return bytes;
  }, main);
}

export function requirementsInSnapshot(
  link: DagServerLink,
  { name, path: main }: { name: string; path: string },
  version: string,
): Promise<Requirements | undefined> {
  return readRequirements(async (path) => {
    const isInside = !/^(\/|\.\.\/)/.test(path);
    const bytes = isInside && (await link.readFile(name, version, path));
    if (bytes) return bytes;
    const remedy = path === main ? 'correct requirementsRef.dagSource.path' : 'in Git name it in include';
    const message = `The source ${name} has no file ${quote(path)} of up to ${formatBytes(maxFileBytes)}. Add it, or ${remedy}.`;
    throw new Halt(stalled(dependencyReasons.RequirementsNotFound, message));
  }, main);
}

function logicalLines(text: string): string[] {
  return text
    .replaceAll(/\r\n?/g, '\n')
    .replaceAll(/^[^\S\n]*#.*$/gm, '')
    .replaceAll('\\\n', '')
    .split('\n')
    .map((line) => line.replace(/(^|\s)#.*/s, '').trim())
    .filter(Boolean);
}
