import { expect, test } from 'vitest';
import { surplusBackups } from './retention.ts';

// Each backup is CAUSE@VERSION, the newest first.
test.each([
  ['nightly nightly nightly nightly', [2, 3]],
  ['nightly request schedule request upgrade@0 nightly nightly', [6]],
  ['request nightly nightly nightly schedule request', [5]],
  ['deletion nightly nightly nightly', []],
  ['schedule schedule schedule upgrade schedule', [2, 4]],
  ['schedule@2 upgrade schedule schedule', [3]],
  ['schedule@2 schedule@2 upgrade', [2]],
  ['upgrade upgrade upgrade request', []],
])('of %s, keeping two, %j go', (history, surplus) => {
  const backups = history.split(' ').map((each, name) => {
    const [cause, airflowVersion = '1'] = each.split('@');
    return { name, cause, airflowVersion };
  });
  expect(surplusBackups(backups, 2).map(({ name }) => name)).toEqual(surplus);
});
