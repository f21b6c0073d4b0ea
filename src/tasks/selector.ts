import { taskLimits } from '../api/tasks/limits.ts';

export type Selector =
  | { is: 'tag'; category: string; name?: string }
  | { is: 'not'; operand: Selector }
  | { is: 'all' | 'any'; operands: Selector[] };

/** Its message says what is wrong, and where. */
export class SelectorError extends Error {
  override name = 'SelectorError';
}

/**
 * ```
 * any  = all { "||" all }
 * all  = term { "&&" term }
 * term = "!" term | "(" any ")" | "tag:" word [ "=" word ]
 * ```
 * A word is bare, or in double quotes with `\"` and `\\` as escapes. An empty selector matches everything.
 */
export function parseSelector(text: string): Selector {
  if (text.length > taskLimits.selectorLength) {
    throw new SelectorError(
      `The selector has ${text.length} characters, and the limit is ${taskLimits.selectorLength}. Shorten it.`,
    );
  }
  return text.trim() === '' ? { is: 'all', operands: [] } : new Parser(text).parse();
}

/** Why a selector is refused, if it is. */
export function selectorProblem(text = ''): string | undefined {
  try {
    parseSelector(text);
    return undefined;
  } catch (error) {
    if (error instanceof SelectorError) return error.message;
    throw error;
  }
}

/** Each tag is `Category=Name`, or a bare `Category`. Case matters. */
export function matches(selector: Selector, tags: readonly string[]): boolean {
  switch (selector.is) {
    case 'tag': {
      const { category, name } = selector;
      return name === undefined
        ? tags.some((tag) => tag === category || tag.startsWith(`${category}=`))
        : tags.includes(`${category}=${name}`);
    }
    case 'not':
      return !matches(selector.operand, tags);
    case 'all':
      return selector.operands.every((operand) => matches(operand, tags));
    case 'any':
      return selector.operands.some((operand) => matches(operand, tags));
  }
}

class Parser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  parse(): Selector {
    const selector = this.#any(0);
    if (!this.#take(/\s*$/y)) throw this.#expected('&&, || or the end (put a value with spaces in quotes)');
    return selector;
  }

  #any(depth: number): Selector {
    return this.#series('any', /\s*\|\|/y, () => this.#series('all', /\s*&&/y, () => this.#term(depth)));
  }

  #series(is: 'all' | 'any', operator: RegExp, operand: () => Selector): Selector {
    const first = operand();
    const operands = [first];
    while (this.#take(operator)) operands.push(operand());
    return operands.length === 1 ? first : { is, operands };
  }

  #term(depth: number): Selector {
    if (depth > taskLimits.selectorDepth) {
      throw new SelectorError(
        `The selector is nested more than ${taskLimits.selectorDepth} levels deep. Flatten it.`,
      );
    }
    if (this.#take(/\s*!/y)) return { is: 'not', operand: this.#term(depth + 1) };
    if (this.#take(/\s*\(/y)) {
      const inner = this.#any(depth + 1);
      if (!this.#take(/\s*\)/y)) throw this.#expected('a closing parenthesis');
      return inner;
    }
    if (!this.#take(/\s*tag:/y)) throw this.#expected('tag:Category, tag:Category=Name, ! or (');
    const category = this.#word('a category');
    return this.#take(/\s*=\s*/y)
      ? { is: 'tag', category, name: this.#word('a name') }
      : { is: 'tag', category };
  }

  #word(what: string): string {
    if (this.#text[this.#at] === '"') {
      const quoted = this.#take(/"((?:[^"\\]|\\["\\])*)"/y);
      if (!quoted)
        throw this.#expected('a quoted value that ends in a quote and has only \\" and \\\\ as escapes');
      return (quoted[1] ?? '').replaceAll(/\\(.)/g, '$1');
    }
    const bare = this.#take(/[^\s!&|()="]+/y);
    if (!bare) throw this.#expected(what);
    return bare[0];
  }

  #take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.#at;
    const match = token.exec(this.#text);
    if (match) this.#at = token.lastIndex;
    return match;
  }

  #expected(what: string): SelectorError {
    const rest = this.#text.slice(this.#at).trimStart();
    const found = rest === '' ? 'the end' : JSON.stringify(rest.slice(0, 20));
    const column = this.#text.length - rest.length + 1;
    return new SelectorError(`The selector has ${found} at character ${column}, where it needs ${what}.`);
  }
}
