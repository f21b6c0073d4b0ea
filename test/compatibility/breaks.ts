import { isDeepStrictEqual } from 'node:util';
import type { Surface } from '../../scripts/surface.ts';

const within = (list, whole = []) => list.every((item) => whole.includes(item));

/** Whether a restriction admits all that it did. A rule or pattern can't be judged, so it must stay as it is or go. */
function isNoTighter(keyword: string, now, before): boolean {
  if (keyword === 'required' || keyword === 'rules') return within(now ?? [], before);
  if (keyword === 'enum') return !now || (before !== undefined && within(before, now));
  if (keyword.startsWith('max')) return now === undefined || now >= before;
  if (keyword.startsWith('min')) return now === undefined || now <= before;
  return isDeepStrictEqual(now, before) || (now === undefined && ['pattern', 'format'].includes(keyword));
}

export function breaksOf(now: Surface, released: Surface): string[] {
  return Object.entries(released).flatMap(([name, before]) => {
    if (!now[name]) return `${name} is gone`;
    // A rule that holds whenever a new field is absent refuses nothing that was valid.
    const isForNewField = (rule: string) => {
      const fields = [...rule.matchAll(/!has\(self\.([\w.]+)\) \|\| /gy)];
      return fields.some(([, field]) => !released[`${name}.${field}`]);
    };
    const after: any = {
      ...now[name],
      rules: (now[name] as any).rules?.filter((rule) => !isForNewField(rule)),
    };
    return Object.keys({ ...before, ...after })
      .filter((keyword) => !isNoTighter(keyword, after[keyword], before[keyword]))
      .map((keyword) => `${name} has changed its ${keyword}`);
  });
}
