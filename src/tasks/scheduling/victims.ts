import { fits, minus, plus, type ActiveTask, type Amounts } from './model.ts';

/**
 * Whom to evict so that `wanted` fits: none if it fits already, and undefined if no choice would help.
 * `candidates` come in the order of sacrifice. Every victim is needed: without it, `wanted` wouldn't fit.
 */
export function chooseVictims(
  wanted: Amounts,
  room: Amounts,
  candidates: ActiveTask[],
  holding: (task: ActiveTask) => Amounts,
): ActiveTask[] | undefined {
  const taken: ActiveTask[] = [];
  let freed = room;
  for (const candidate of candidates) {
    if (fits(wanted, freed)) break;
    taken.push(candidate);
    freed = plus(freed, holding(candidate));
  }
  if (!fits(wanted, freed)) return undefined;

  // A large victim may have made smaller, earlier ones needless. The most deserving are spared first.
  return taken.toReversed().filter((victim) => {
    const without = minus(freed, holding(victim));
    if (!fits(wanted, without)) return true;
    freed = without;
    return false;
  });
}
