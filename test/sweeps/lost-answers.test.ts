import { expect, test } from 'vitest';
import { atEachWrite } from './each-write.ts';
import { scenarios } from './scenarios.ts';

test.for(Object.entries(scenarios))(
  '%s ends the same, whichever write’s answer is lost',
  async ([name, live]) => {
    const losses = await atEachWrite(live, 'withAnswerLost');
    console.log(`${losses} lost answers in ${name}`);
    expect(losses).toBeGreaterThan(10);
  },
);
