import { isRecord } from '../../kube/json.ts';

const sequenceMacro = /\$\{seq:(\d{1,9})\}/g;

/** Returns a function that turns each `${seq:N}` into the next number from N that it hasn't given out yet. */
export function sequencer(taken: Iterable<number> = []): (text: string) => string {
  const used = new Set(taken);
  const resumeAt = new Map<number, number>();
  return (text) =>
    text.replaceAll(sequenceMacro, (_macro, digits: string) => {
      let next = resumeAt.get(Number(digits)) ?? Number(digits);
      while (used.has(next)) next++;
      used.add(next);
      resumeAt.set(Number(digits), next);
      return String(next);
    });
}

/** Each value may refer to earlier ones, so a few lines could double themselves into gigabytes. */
const maxExpansion = 128 * 1024;

/** Fills each `$(VAR)` as Kubernetes does: once, with unknown names left as written and `$$` for a dollar. */
export function expand(text: string, variables: ReadonlyMap<string, string>): string {
  let added = 0;
  return text.replaceAll(/\$\$|\$\(([^$()]*)\)/g, (reference, name: string | undefined) => {
    if (name === undefined) return '$';
    const value = variables.get(name) ?? reference;
    added += value.length;
    return added > maxExpansion ? reference : value;
  });
}

/** `expand` on every string of a JSON object. Keys stay as they are. */
export function expandAll(
  object: Record<string, unknown>,
  variables: ReadonlyMap<string, string>,
): Record<string, unknown> {
  const fill = (value: unknown): unknown => {
    if (typeof value === 'string') return expand(value, variables);
    if (Array.isArray(value)) return value.map(fill);
    return isRecord(value) ? expandAll(value, variables) : value;
  };
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, fill(value)]));
}
