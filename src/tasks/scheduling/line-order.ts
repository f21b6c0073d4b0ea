import type { Verdict } from './model.ts';

/**
 * Highest priority first, then oldest; ties stay as they are given. Tasks come nearly in order of age and have few
 * priorities, so sorting each priority by itself takes about linear time.
 */
export function inLineOrder<Place extends Verdict>(places: Place[]): Place[] {
  const byPriority = new Map<number, Place[]>();
  for (const place of places) {
    const equals = byPriority.get(place.priority);
    if (equals) equals.push(place);
    else byPriority.set(place.priority, [place]);
  }
  const line: Place[] = [];
  for (const [, equals] of [...byPriority].toSorted(([a], [b]) => b - a))
    for (const place of equals.toSorted((a, b) => a.task.arrival - b.task.arrival)) line.push(place);
  return line;
}
