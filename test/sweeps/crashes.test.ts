import { expect, test } from 'vitest';
import { atEachWrite } from './each-write.ts';
import { scenarios } from './scenarios.ts';

test.for(Object.entries(scenarios))(
  '%s ends the same, whichever write is the operator’s last',
  async ([name, live]) => {
    const crashes = await atEachWrite(live, 'withCrashAfter');
    console.log(`${crashes} crashes in ${name}`);
    expect(crashes).toBeGreaterThan(10);
  },
);
