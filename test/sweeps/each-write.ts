import { expect } from 'vitest';
import { undisturbed } from './scenarios.ts';
import { setStage } from './stage.ts';

/** Lives a scenario once for each of its writes, with the fault at that write. Returns how many faults it met. */
export async function atEachWrite(live, fault: 'withCrashAfter' | 'withAnswerLost') {
  const stage = await setStage();
  const expected = await live(stage, undisturbed);
  let faults = 0;
  for (let write = 1, before = -1; faults > before; write++) {
    before = faults;
    const disturbed = async (act, atFault) => {
      if (await stage[fault](write, act, atFault)) faults++;
    };
    expect(await live(stage, disturbed), `with the fault at write ${write}`).toEqual(expected);
  }
  await stage.expectSettled();
  return faults;
}
