/** Quotes a name that a user chose, so that control characters show and a long one can't flood a status. */
export function quote(name: string): string {
  return JSON.stringify(name.length > 200 ? `${name.slice(0, 200)}...` : name);
}
