import { expect, test } from 'vitest';
import { resultOf } from './result.ts';

const report = { environment: 'image', newPackages: false, problems: [], dags: {} };

test('a check whose imports did not end never passes', () => {
  expect(resultOf(report).problemCount).toBe(0);
  expect(resultOf({ ...report, dags: undefined }).problemCount).toBe(1);
});

test('a failed file gets no second message for the DAGs that it loses', () => {
  const problems = [{ file: 'a.py', message: 'SyntaxError' }];
  expect(resultOf({ ...report, problems, removedDags: ['a'] }, { maxRemovedDags: 0 }).problems).toEqual(
    problems,
  );
});

test('only the first problems are shown, each by its first line and its end', () => {
  const message = `The tests failed.\n${'frame\n'.repeat(1000)}AssertionError`;
  const { problems, problemCount } = resultOf({
    ...report,
    problems: Array.from({ length: 9 }, () => ({ message })),
  });
  expect([problems!.length, problemCount]).toEqual([5, 9]);
  expect(problems![0]!.message).toMatch(/^The tests failed\.\n\.\.\..*AssertionError$/s);
  expect(problems![0]!.message).toHaveLength(2000);
});
