import type { Case, Observation } from './cases/case.ts';
import { stageFor, type Patience, type Stage } from './stage.ts';
import type { System } from './systems/system.ts';

/** Vitest's default for concurrent tests. More would only make tasks miss their heartbeats on two cores. */
export const concurrentCases = 5;

let fragileWorker: Promise<unknown> = Promise.resolve();

/** Returns how to look at the result, which may still be settling. */
export async function play(
  system: System,
  item: Case,
  patience: Patience,
): Promise<() => Promise<Observation>> {
  const stage = stageFor(system, item.name, patience);
  const act = () => (item.play ?? runOnce)(stage);
  if (item.harmsWorker && system.executor === 'celery') {
    const turn = fragileWorker.then(act);
    fragileWorker = turn.catch(() => undefined);
    return turn;
  }
  if (!item.alone) return act();

  const before = await stage.restarts();
  const observe = await act();
  return async () => {
    const restarted = Object.entries(await stage.restarts()).filter(([name, count]) => count > before[name]!);
    return { ...(await observe()), restarted: restarted.map(([name]) => name).toSorted() };
  };
}

async function runOnce(stage: Stage) {
  const run = await stage.trigger();
  await run.end();
  return run.observe;
}
