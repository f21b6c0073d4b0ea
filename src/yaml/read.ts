// The one YAML reader, for the CLI, the REST API and the console. It reads as kubectl does, and runs in a browser too.
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type Document, type YAMLError } from 'yaml';
import { composeDocuments } from './compose.ts';
import { YamlError, type YamlProblem } from './problem.ts';
import { maxAliasedBytes, toJson } from './to-json.ts';

type Path = (string | number)[];

export interface YamlDocument {
  value: unknown;
  /** The line of a field or, if it is absent, of the nearest one above it. */
  lineOf(path: Path): number;
}

const syntaxAdvice: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'YAML is indented with spaces; replace the tabs',
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation here and on the next line, and quote a value that holds ": "',
  MULTILINE_IMPLICIT_KEY: 'check the indentation, and that each key is followed by ": "',
};

/** Reads a single document, or null if the text is empty. Any problem is thrown, even one that kubectl would pass over. */
export function parseYaml(text: string): unknown {
  let first: YamlDocument | undefined;
  for (const read of readDocuments(text)) {
    if ('kind' in read) throw new YamlError(read);
    const message = 'it holds several documents; give one at a time';
    if (first) throw new YamlError({ kind: 'content', line: read.lineOf([]), message });
    first = read;
  }
  return first?.value ?? null;
}

/** Yields the problems and documents of a YAML or JSON text, holding one at a time. Empty and unreadable ones are left out. */
export function* readDocuments(source: string): Generator<YamlDocument | YamlProblem, void> {
  const text = source.replaceAll(/\r\n?/g, '\n');
  const control = findControlCharacter(text);
  if (control) return yield control;

  const yaml = separateJsonObjects(text);
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const lineOf = (node: unknown): number => lineAt(isNode(node) ? node.range?.[0] : 0);

  let aliasBudget = maxAliasedBytes;
  for (const document of composeDocuments(yaml, lineCounter)) {
    if (typeof document === 'string') {
      return yield { kind: 'tooLarge', line: lineCounter.lineStarts.length, message: document };
    }
    // Later errors mostly follow from the first.
    const [error] = document.errors;
    if (error) {
      const line = lineAt(error.pos[0]);
      const [start, end] = lineCounter.lineStarts.slice(line - 1, line + 1);
      const message = pastingAdvice(yaml.slice(start, end)) ?? syntaxAdvice[error.code] ?? error.message;
      yield { kind: 'syntax', line, message };
      continue;
    }
    const result = toJson(document.contents, { lineOf, aliasBudget });
    aliasBudget = result.aliasBudget;
    yield* ignoredTags(document, lineAt);
    yield* result.problems;
    if (result.value !== null && result.problems.every(({ kind }) => kind === 'ignored'))
      yield { value: result.value, lineOf: (path) => lineOf(nodeAt(document, path)) };
    if (aliasBudget < 0) return;
  }
}

/** As Unicode writes it, for a character that can't be seen. */
export function codePoint(character: string): string {
  return `U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
}

export function lineNumber(text: string, offset: number): number {
  return (
    text
      .slice(0, offset)
      .replaceAll(/\r\n?/g, '\n')
      .replaceAll(/[^\n]+/g, '').length + 1
  );
}

function findControlCharacter(text: string): YamlProblem | undefined {
  const control = /[^\P{Cc}\t\n\x85]/u.exec(text);
  if (!control) return undefined;
  const message =
    control[0] === '\0'
      ? 'this is not text, or is UTF-16 with no byte order mark; save it as UTF-8'
      : `YAML allows no control character, and here is ${codePoint(control[0])}; remove it`;
  return { kind: 'content', line: lineNumber(text, control.index), message };
}

/** For characters that come along when a manifest is copied from a web page. */
function pastingAdvice(line: string): string | undefined {
  if (line.trimStart().startsWith('```')) return "remove Markdown's ``` lines";
  return line.includes('\xa0') ? 'this line holds a no-break space; retype its spaces' : undefined;
}

/** kubectl takes JSON objects one after another, as jq prints them. Lines keep their numbers. */
function separateJsonObjects(text: string): string {
  return /^\s*\{/.test(text) ? text.replaceAll(/(\}\s*\n)\{/g, '$1--- {') : text;
}

function ignoredTags({ warnings }: Document, lineAt: (offset: number) => number): YamlProblem[] {
  const message = 'kubectl ignores a tag that starts with "!"; remove it, or put the value in quotes';
  return warnings
    .filter(({ code }) => code === 'TAG_RESOLVE_FAILED' || code === 'BAD_COLLECTION_TYPE')
    .map(({ pos }) => ({ kind: 'ignored', line: lineAt(pos[0]), message }));
}

/** For a field of a mapping this is its key, which is where a reader looks. */
function nodeAt(document: Document, path: Path): unknown {
  let node: unknown = document.contents;
  let nearest = node;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    if (isMap(node)) {
      const pair = node.items.findLast(({ key }) => isScalar(key) && String(key.value) === step);
      if (!pair) break;
      [nearest, node] = [pair.key, pair.value];
    } else if (isSeq(node) && typeof step === 'number') {
      nearest = node = node.items[step];
    } else break;
  }
  return nearest;
}
