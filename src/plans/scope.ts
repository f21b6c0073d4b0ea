import type { PlanSpec } from '../api/plans/plan.ts';
import { provides } from './check.ts';
import { paramOf, placeholdersIn, placeholderText, type Placeholder } from './placeholders.ts';
import { PlanError } from './step-result.ts';
import type { Binding, TaskOutline, Template } from './task-kind.ts';

/** A task that has succeeded, and may give values to later ones. */
export interface Provider {
  name: string;
  produces: TaskOutline['produces'];
  read: () => Promise<Map<string, Binding>>;
}

/** Shorter values would be found in any sentence, and are no secret. */
const minSecretLength = 4;

/** The values of one task's placeholders. */
export class Scope {
  readonly #params: PlanSpec['params'];
  readonly #bindings = new Map<string, Binding & { provider: string }>();

  constructor(params: PlanSpec['params']) {
    this.#params = params;
  }

  /** Reads the outputs that the templates use. */
  async load(templates: Template[], providers: Provider[]): Promise<void> {
    const used = templates.flatMap(({ value }) => placeholdersIn(value));
    const wanted = new Set(used.map(placeholderText));
    for (const { name, produces, read } of providers) {
      if (!produces || !used.some((placeholder) => provides(produces, placeholder))) continue;
      for (const [key, binding] of await read()) {
        const text = placeholderText({ scope: produces.scope, key });
        if (!wanted.has(text)) continue;
        const earlier = this.#bindings.get(text)?.provider;
        if (earlier)
          throw new PlanError(
            'AmbiguousVariable',
            `The tasks ${earlier} and ${name} both make ${text}. Rename one.`,
          );
        this.#bindings.set(text, { ...binding, provider: name });
      }
    }
  }

  readonly bindingOf = (placeholder: Placeholder): Binding => {
    if (placeholder.scope === 'params') return { value: paramOf(this.#params, placeholder.key) };
    const binding = this.#bindings.get(placeholderText(placeholder));
    if (binding) return binding;
    throw new PlanError(
      'UnknownVariable',
      `No earlier task wrote a line for ${placeholderText(placeholder)}. Check its spelling and case.`,
    );
  };

  /** Puts the placeholder back wherever a message quotes a secret value, as the API server's refusals do. */
  redact(message: string): string {
    const spellings = [...this.#bindings].flatMap(([text, { value, secretKeyRef }]) => {
      if (!secretKeyRef || typeof value !== 'string' || value.length < minSecretLength) return [];
      const quoted = JSON.stringify(value).slice(1, -1);
      // Go's JSON, which Kubernetes uses, escapes these as well.
      const htmlSafe = quoted.replaceAll(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
      return [value, quoted, htmlSafe, JSON.stringify(quoted).slice(1, -1)].map((spelling) => ({
        spelling,
        text,
      }));
    });
    return spellings
      .toSorted((a, b) => b.spelling.length - a.spelling.length)
      .reduce((redacted, { spelling, text }) => redacted.replaceAll(spelling, text), message);
  }
}
