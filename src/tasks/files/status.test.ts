import { expect, test } from 'vitest';
import { hasPendingFiles } from './status.ts';

const task = (reason, fields = {}) => ({
  status: { conditions: [{ type: 'FilesStored', reason }], ...fields },
});

test('filesPending says whether files are yet to be stored, whatever the condition says', () => {
  expect(hasPendingFiles(task('Stored', { filesPending: true }))).toBe(true);
  expect(hasPendingFiles(task('Storing', { filesPending: false }))).toBe(false);
  expect(hasPendingFiles({})).toBe(false);
});

test.each([
  ['Storing', true],
  ['StoreUnavailable', true],
  ['Stored', false],
  ['LogLost', false],
  ['NotStored', false],
  ['NoObjectStore', false],
])('in a status from 0.1.0, which lacks the field, %s gives %s', (reason, pending) => {
  expect(hasPendingFiles(task(reason))).toBe(pending);
});
