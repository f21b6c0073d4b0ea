/**
 * Interns a parsed object's strings in place, so that equal ones share memory across all cached objects. Every
 * cluster has a copy of `plenum_airflow` in a ConfigMap, and pods with the same long variables.
 */
export function internStrings<T extends object>(parsed: T): T {
  const fields = parsed as Record<string, unknown>;
  for (const [key, value] of Object.entries(fields)) {
    if (typeof value === 'string' && value.length > maxInternedByParser) fields[key] = intern(value);
    else if (typeof value === 'object' && value !== null) internStrings(value);
  }
  return parsed;
}

/** `JSON.parse` interns strings up to this length itself. */
const maxInternedByParser = 10;

/** V8 interns property names, and collects the unused ones. A Map of our own would leak. */
function intern(text: string): string {
  const holder = Object.create(null) as Record<string, true>;
  holder[text] = true;
  return Object.keys(holder)[0] ?? text;
}
