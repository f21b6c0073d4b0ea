import { expect, test } from 'vitest';
import { backupSchedule, overdueAt } from './schedule.ts';

const scheduleOf = (database, name = 'demo') =>
  backupSchedule({ metadata: { namespace: 'data', name }, spec: { database } });

test('a fleet is backed up all through the night', () => {
  const crons = Array.from({ length: 300 }, (_, index) => scheduleOf({}, `team-${index}`).cron);
  expect(new Set(crons.map((cron) => cron.split(' ')[1]))).toEqual(new Set('012345'));
  expect(new Set(crons).size).toBeGreaterThan(150);
});

test.each([
  [{ backup: { keep: 3 } }, 'nightly'],
  [{ backup: { schedule: '@daily' } }, 'schedule'],
  [{ backup: { schedule: 'never' } }, undefined],
  [{ external: {} }, undefined],
])('%j gives %s', (database, cause) => {
  expect(scheduleOf(database)?.cause).toBe(cause);
});

test.each([
  ['30 2 * * *', '2030-01-02T03:30'],
  ['* * * * *', '2030-01-01T02:34'],
  ['5/20 * ? * *', '2030-01-01T03:05'],
  ['0 0 * FEB mon', '2030-02-04T01:00'],
  ['@midnight', '2030-01-02T01:00'],
  ['@annually', '2031-01-01T01:00'],
  ['0 0 30 2 *', undefined],
])('after a backup at 02:31 on 1 January, "%s" is overdue at %s', (cron, time) => {
  expect(overdueAt({ cron }, '2030-01-01T02:31:10Z')).toBe(time ? Date.parse(`${time}Z`) : Infinity);
});
