// Reads the JUnit reports of pytest and Vitest, and sums up a run.

export interface Tally {
  passed: number;
  /** Each names a test, and says why it failed. */
  failures: string[];
}

const mostFailuresNamed = 10;
const longestFailure = 600;
const entities: Record<string, string> = { amp: '&', apos: "'", gt: '>', lt: '<', quot: '"' };

/** No test may skip, so one that did not run has failed. */
export function tally(report: string): Tally {
  const cases = report.split('<testcase').slice(1);
  const failures = cases.flatMap((text) => {
    const [, kind, details = ''] = /<(failure|error|skipped)\b(.*)/s.exec(text) ?? [];
    if (!kind) return [];
    const place = /\btest\/\S+\.ts:\d+/.exec(details)?.[0] ?? attribute(text, 'classname');
    const cause = kind === 'skipped' ? 'It was skipped.' : attribute(details, 'message');
    return `${place} ${attribute(text, 'name')}: ${cause}`;
  });
  return { passed: cases.length - failures.length, failures };
}

/** Names what failed, because the end of a long log is often all that is kept of it. */
export function summary(suites: Map<string, Tally>): string {
  const lines: string[] = [];
  const total = { passed: 0, failed: 0 };
  for (const [suite, { passed, failures }] of suites) {
    const failed = failures.length;
    lines.push(
      suite.padEnd(15) + (failed ? `FAILED ${failed} of ${passed + failed}` : `ok, ${passed}`),
      ...failures
        .slice(0, mostFailuresNamed)
        .map((failure) => `  ${failure.replaceAll(/\s+/g, ' ').slice(0, longestFailure)}`),
    );
    total.passed += passed;
    total.failed += failed;
  }
  return [...lines, `${total.passed} passed, ${total.failed} failed`].join('\n');
}

function attribute(element: string, name: string): string {
  const value = new RegExp(` ${name}="([^"]*)"`).exec(element)?.[1] ?? '';
  return value.replaceAll(/&(?:#(\d+)|(\w+));/g, (whole, code?: string, entity: string = '') =>
    code ? String.fromCodePoint(Number(code)) : (entities[entity] ?? whole),
  );
}
