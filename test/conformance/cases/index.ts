import type { Variant } from '../systems/system.ts';
import { appliesTo, type Case } from './case.ts';
import { files } from './files.ts';
import { flow } from './flow.ts';
import { interruptions } from './interruptions.ts';
import { pods } from './pods.ts';
import { time } from './time.ts';

/** The slowest come first, and last those after which stock Airflow may not recover. */
export const cases: Case[] = [...interruptions, ...pods, ...flow, ...files, ...time];

/** CASES, a list with commas, narrows them. */
export function casesFor(variant: Variant): Case[] {
  const wanted = process.env.CASES?.split(',');
  return cases.filter((each) => appliesTo(each, variant) && (wanted?.includes(each.name) ?? true));
}
