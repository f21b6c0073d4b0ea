import { expect, test } from 'vitest';
import { summary, tally } from './test-report.ts';

const fromVitest = `<testsuite name="test/api/a.test.ts">
  <testcase classname="test/api/a.test.ts" name="passes" time="0.1">
  </testcase>
  <testcase classname="test/api/a.test.ts" name="a task &gt; ends" time="0.1">
    <failure message="expected &apos;Ready&apos; to be &quot;Failed&quot;" type="AssertionError">
AssertionError: expected &apos;Ready&apos; to be &quot;Failed&quot;
 ❯ test/api/a.test.ts:12:3
    </failure>
  </testcase>
  <testcase classname="test/api/a.test.ts" name="never ran" time="0">
    <skipped/>
  </testcase>
</testsuite>`;
const fromPytest =
  '<testcase classname="tests.test_a" name="test_one" time="0.1" /><testcase classname="tests.test_a" name="test_two" time="0.1"><error message="no&#10;fixture">…</error></testcase>';

test('the summary names each test that failed or was skipped, with its place and cause', () => {
  const suites = new Map([
    ['pytest', tally(fromPytest)],
    ['unit', { passed: 3, failures: [] }],
    ['api', tally(fromVitest)],
  ]);
  expect(summary(suites).split('\n')).toEqual([
    'pytest         FAILED 1 of 2',
    '  tests.test_a test_two: no fixture',
    'unit           ok, 3',
    'api            FAILED 2 of 3',
    `  test/api/a.test.ts:12 a task > ends: expected 'Ready' to be "Failed"`,
    '  test/api/a.test.ts never ran: It was skipped.',
    '5 passed, 3 failed',
  ]);
});

test('a suite that fails throughout leaves room for the others', () => {
  const failures = Array.from({ length: 500 }, () => 'x'.repeat(5000));
  const text = summary(new Map([['api', { passed: 0, failures }]]));
  expect(text).toContain('FAILED 500 of 500');
  expect(text.length).toBeLessThan(7000);
});
