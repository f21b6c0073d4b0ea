/** The candidate of which `word` is most likely a typo, if any is close. */
export function closest(word: string, candidates: string[]): string | undefined {
  const bare = (text: string) => text.toLowerCase().replaceAll(/[-_ ]/g, '');
  return candidates
    .map((candidate) => ({ candidate, edits: editDistance(bare(word), bare(candidate)) }))
    .filter(({ candidate, edits }) => edits <= Math.min(2, candidate.length / 3))
    .toSorted((a, b) => a.edits - b.edits)[0]?.candidate;
}

function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let index = 0; index < from.length; index++) {
    const above = row;
    let left = index;
    row = above.map((cost, column) => {
      const replaced = (above[column - 1] ?? Infinity) + (from[index] === to[column - 1] ? 0 : 1);
      return (left = Math.min(left + 1, cost + 1, replaced));
    });
  }
  return row.at(-1) ?? 0;
}
