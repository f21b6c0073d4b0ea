/** What the manual says of a reason, in Markdown. */
export interface ReasonText {
  meaning: string;
  /** What a person should do. Absent where nothing is wrong, or it passes by itself. */
  remedy?: string;
}

/** The `reason` of a condition, a status or an Event. Users' programs match on `name`, so it never changes. */
export interface Reason<Name extends string = string> extends ReasonText {
  name: Name;
}

/**
 * Declares reasons, each once. Code then takes `table.Name`, or a `keyof typeof table` where a reason travels as JSON,
 * so a wrong one doesn't compile. `npm run generate` writes the manual's tables from the same declarations.
 */
export function defineReasons<const Table extends Record<string, ReasonText>>(
  table: Table,
): { [Name in keyof Table & string]: Reason<Name> } {
  return Object.fromEntries(Object.entries(table).map(([name, text]) => [name, { name, ...text }])) as {
    [Name in keyof Table & string]: Reason<Name>;
  };
}
