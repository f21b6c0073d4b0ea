// Turns a parsed document into the JSON that kubectl would send. The library's own `toJS` merges in another order, and
// bounds aliases by their number, which doesn't bound their size.
import { isAlias, isMap, isNode, isScalar, isSeq, type Alias, type YAMLMap } from 'yaml';
import { isRecord } from '../kube/json.ts';
import type { YamlProblem } from './problem.ts';

/** How much JSON all the aliases of one text may expand to. */
export const maxAliasedBytes = 4 * 2 ** 20;

interface Options {
  lineOf: (node: unknown) => number;
  /** How many more bytes aliases may add. */
  aliasBudget: number;
}

interface Conversion {
  value: unknown;
  problems: YamlProblem[];
  /** What is left. Negative if it was exceeded. */
  aliasBudget: number;
}

export function toJson(root: unknown, { lineOf, aliasBudget }: Options): Conversion {
  const problems: YamlProblem[] = [];
  /** An anchor has no `value` until its node has been converted. */
  const anchors = new Map<string, { value?: unknown }>();

  function report(kind: YamlProblem['kind'], node: unknown, message: string): null {
    problems.push({ kind, line: lineOf(node), message });
    return null;
  }

  function convert(node: unknown): unknown {
    if (isAlias(node)) return expand(node);
    const anchor: { value?: unknown } = {};
    if (isNode(node) && node.anchor) anchors.set(node.anchor, anchor);
    anchor.value = valueOf(node);
    return anchor.value;
  }

  function valueOf(node: unknown): unknown {
    if (isMap(node)) return objectOf(node);
    if (isSeq(node)) return node.items.map(convert);
    if (!isScalar(node)) return null;
    if (!Number.isNaN(node.value)) return node.value;
    return report('content', node, `${node.source} is no number that JSON has; put it in quotes`);
  }

  function expand(alias: Alias): unknown {
    const anchor = anchors.get(alias.source);
    if (!anchor)
      return report(
        'content',
        alias,
        `*${alias.source} names no anchor above it; if it is text, put it in quotes`,
      );
    if (anchor.value === undefined)
      return report('content', alias, `the alias *${alias.source} is inside its own anchor; remove it`);
    if (aliasBudget < 0) return null;
    const json = JSON.stringify(anchor.value);
    // A list or mapping takes far more memory than its two brackets.
    aliasBudget -= json.length + 16 * (json.match(/[[{]/g)?.length ?? 0);
    if (aliasBudget >= 0) return JSON.parse(json);
    return report(
      'tooLarge',
      alias,
      `its aliases expand to more than ${maxAliasedBytes / 2 ** 20} MiB; use fewer`,
    );
  }

  function objectOf({ items }: YAMLMap): Record<string, unknown> {
    const fields = new Map<string, unknown>();
    const keyLines = new Map<string, number>();
    for (const { key, value } of items) {
      if (isScalar(key) && key.type === 'PLAIN' && key.value === '<<') {
        // Unlike in the YAML specification, a merge overrides the keys above it.
        for (const [name, merged] of mergedFields(key, convert(value))) fields.set(name, merged);
        continue;
      }
      const name = nameOf(key);
      const earlier = keyLines.get(name);
      if (earlier)
        report(
          'ignored',
          key,
          `"${name}" is given twice, and kubectl drops the one on line ${earlier}; keep one`,
        );
      keyLines.set(name, lineOf(key));
      fields.set(name, convert(value));
    }
    return Object.fromEntries(fields);
  }

  /** Of several mappings, the first wins. */
  function mergedFields(key: unknown, merged: unknown): [string, unknown][] {
    const sources: unknown[] = Array.isArray(merged) ? merged.toReversed() : [merged];
    if (sources.every(isRecord)) return sources.flatMap((source) => Object.entries(source));
    if (aliasBudget >= 0) report('content', key, '"<<" merges only a mapping, or a list of mappings');
    return [];
  }

  function nameOf(key: unknown): string {
    const name = convert(key);
    if (typeof name === 'string' || typeof name === 'number' || typeof name === 'boolean')
      return String(name);
    const advice = name === null ? 'put it in quotes' : 'if this is a {{ template }}, render it first';
    report('content', key, `a key must be text; ${advice}`);
    return '';
  }

  try {
    const value = convert(root);
    return { value, problems, aliasBudget };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    report('content', root, 'it nests too deeply; flatten it');
    return { value: null, problems, aliasBudget };
  }
}
