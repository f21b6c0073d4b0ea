/** A size as a spec would write it: `1Gi`, `1.5Mi`, `12 bytes`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  if (power === 0) return `${bytes} bytes`;
  return `${Number((bytes / 1024 ** power).toFixed(2))}${'KMGT'[power - 1]}i`;
}
