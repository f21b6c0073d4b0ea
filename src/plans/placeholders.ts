import { isRecord, own } from '../kube/json.ts';
import { PlanError } from './step-result.ts';

export type Path = (string | number)[];

/** `{{ SCOPE.KEY }}`. */
export interface Placeholder {
  scope: 'params' | 'pipes' | 'vars';
  key: string;
}

/** Gives the value of a placeholder that stands at `path`. */
export type PlaceholderLookup = (placeholder: Placeholder, path: Path) => unknown;

const placeholder = String.raw`\{\{ *(params|pipes|vars)\.([-\w]+(?:\.[-\w]+)*) *\}\}`;
const alone = new RegExp(`^${placeholder}$`);
const anywhere = new RegExp(String.raw`(?<!\\)(\\*)${placeholder}`, 'g');

// Without these, one plan could take all of the operator's time or memory.
const maxDepth = 64;
const maxPlaceholders = 2000;
const maxAddedBytes = 4 * 2 ** 20;

export const placeholderText = ({ scope, key }: Placeholder): string => `{{ ${scope}.${key} }}`;

/** Fills the placeholders in each string of a JSON value. Keys stay as they are, and so does what was filled in. */
export function render(template: unknown, lookup: PlaceholderLookup): unknown {
  let count = 0;
  let added = 0;

  function valueOf(scope: string, key: string, path: Path): unknown {
    if (++count > maxPlaceholders) {
      throw new PlanError('TooLarge', `It has more than ${maxPlaceholders} placeholders. Split the task.`);
    }
    const value = lookup({ scope, key } as Placeholder, path);
    added += JSON.stringify(value).length;
    if (added <= maxAddedBytes) return value;
    throw new PlanError('TooLarge', 'Its placeholders add up to more than 4 MiB. Split the task.');
  }

  function fillText(text: string, path: Path): unknown {
    const [, onlyScope, onlyKey] = alone.exec(text) ?? [];
    if (onlyScope && onlyKey) return valueOf(onlyScope, onlyKey, path);
    return text.replaceAll(anywhere, (match, backslashes: string, scope: string, key: string) => {
      const kept = backslashes.slice(0, Math.floor(backslashes.length / 2));
      if (backslashes.length % 2 === 1) return kept + match.slice(backslashes.length);
      const value = valueOf(scope, key, path);
      return kept + (typeof value === 'string' ? value : JSON.stringify(value));
    });
  }

  function fill(value: unknown, path: Path): unknown {
    if (path.length > maxDepth)
      throw new PlanError('TooLarge', `It is nested more than ${maxDepth} levels deep.`);
    if (typeof value === 'string') return fillText(value, path);
    if (Array.isArray(value)) return value.map((item, index) => fill(item, [...path, index]));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, [...path, key])]));
  }

  return fill(template, []);
}

export function placeholdersIn(template: unknown): (Placeholder & { path: Path })[] {
  const found: (Placeholder & { path: Path })[] = [];
  render(template, (each, path) => found.push({ ...each, path }));
  return found;
}

/** `a.b` is the param of that name, or else `b` within the param `a`. */
export function paramOf(params: Record<string, unknown> | undefined, key: string): unknown {
  return (
    own(params, key) ??
    key.split('.').reduce<unknown>((value, part) => (isRecord(value) ? own(value, part) : undefined), params)
  );
}
