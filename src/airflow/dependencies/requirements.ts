// pip reads a requirements file. This only learns whether a build is needed, and which other files pip will ask for.
import { posix } from 'node:path';
import { digest } from '../../kube/digest.ts';
import type { ConfigMap } from '../../kube/objects.ts';
import { own } from '../../kube/json.ts';
import { configMapFiles } from '../../storage/secrets.ts';
import { textDecoderFor } from '../../text-file.ts';
import { Halt, missingKey } from '../engine/outcome.ts';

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

/** Undefined if they name no package. */
export function readRequirements(configMap: ConfigMap, main: string): Requirements | undefined {
  const stored = configMapFiles(configMap);
  const files = new Map<string, string>();
  const visited = new Set<string>();
  let hasPackages = false;

  function visit(key: string, onlyConstrains: boolean): void {
    if (visited.has(`${onlyConstrains} ${key}`)) return;
    visited.add(`${onlyConstrains} ${key}`);
    const bytes = own(stored, key);
    if (!bytes) throw new Halt(missingKey('ConfigMap', configMap.metadata.name, key));
    const text = textDecoderFor(bytes).decode(bytes);
    files.set(key, text);
    for (const line of logicalLines(text)) {
      const { flag, target } = reference.exec(line)?.groups ?? {};
      const isConstraint = flag === '-c' || flag === '--constraint';
      if (!target) hasPackages ||= !onlyConstrains && isPackage(line);
      else if (/^https?:/i.test(target)) hasPackages ||= !isConstraint;
      else visit(posix.normalize(target), isConstraint);
    }
  }
  visit(main, false);
  if (!hasPackages) return undefined;
  return { main, files, fingerprint: digest([...files].map(([key, text]) => [key, logicalLines(text)])) };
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
