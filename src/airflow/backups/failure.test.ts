import { expect, test } from 'vitest';
import { currentFailure } from './failure.ts';

test.for([
  ['BackupFailed', { jobError: 'The disk is full.' }],
  ['PruneFailed', { pruneError: 'Access is denied.' }],
])('%s outlasts its Job, until there is a newer backup', ([reason, error]) => {
  const stored = currentFailure({ stored: undefined, newestBackup: 'monday', ...error });
  expect(stored).toMatchObject({ reason, message: expect.stringContaining(Object.values(error)[0]) });
  expect(currentFailure({ stored, newestBackup: 'monday' })).toBe(stored);
  expect(currentFailure({ stored, newestBackup: 'tuesday' })).toBeUndefined();
});

test('a failure before the first backup holds until that', () => {
  const stored = currentFailure({
    stored: undefined,
    newestBackup: undefined,
    jobError: 'The disk is full.',
  });
  expect(currentFailure({ stored, newestBackup: undefined })).toBe(stored);
  expect(currentFailure({ stored, newestBackup: 'monday' })).toBeUndefined();
});
