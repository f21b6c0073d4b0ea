/**
 * Makes equal texts in a parsed object share their memory with those in every other, in place. Clusters have much
 * in common: each has its own ConfigMap of `plenum_airflow`, and pods with the same long variables.
 */
export function internStrings<T extends object>(parsed: T): T {
  const fields = parsed as Record<string, unknown>;
  for (const [key, value] of Object.entries(fields)) {
    if (typeof value === 'string' && value.length > longestSharedByParser) fields[key] = shared(value);
    else if (typeof value === 'object' && value !== null) internStrings(value);
  }
  return parsed;
}

const longestSharedByParser = 10;

/** V8 keeps one copy of each property name, and frees it with its last use. A Map of our own could never tell when. */
function shared(text: string): string {
  const holder = Object.create(null) as Record<string, true>;
  holder[text] = true;
  return Object.keys(holder)[0] ?? text;
}
