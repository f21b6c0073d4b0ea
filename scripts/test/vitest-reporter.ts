// Vitest's usual reporter, which also sends the runner each file's result.
import { writeSync } from 'node:fs';
import { DefaultReporter, type TestCase, type TestModule } from 'vitest/node';
import { resultsDescriptor, type FileResult } from './results.ts';

/** Below this, the runner's one line says enough about a file that passed. */
const detailedFromSeconds = 20;

export default class RunnerReporter extends DefaultReporter {
  constructor() {
    // The live summary would overwrite the lines of the suite that runs beside this one.
    super({ summary: false });
  }

  override onTestModuleEnd(module: TestModule): void {
    const result = resultOf(module);
    if (result.failures.length > 0 || result.seconds >= detailedFromSeconds) super.onTestModuleEnd(module);
    send(result);
  }

  /** Vitest reports unhandled errors only now. A file that raised one must not stay on record as passed. */
  override onTestRunEnd(...[modules, errors, reason]: Parameters<DefaultReporter['onTestRunEnd']>): void {
    super.onTestRunEnd(modules, errors, reason);
    for (const module of modules) {
      const raised = errors.filter((error) => error.VITEST_TEST_PATH === module.moduleId);
      if (raised.length === 0) continue;
      const result = resultOf(module);
      const unhandled = raised.map(({ message }) => `${result.path}: Unhandled error: ${message}`);
      send({ ...result, failures: [...result.failures, ...unhandled] });
    }
  }
}

function send(result: FileResult): void {
  writeSync(resultsDescriptor, `${JSON.stringify(result)}\n`);
}

function resultOf(module: TestModule): FileResult {
  const path = module.relativeModuleId;
  const tests = [...module.children.allTests()];
  const notPassed = tests.filter((test) => test.result().state !== 'passed');
  // Errors of an import or a hook. They come first, because they explain the tests that were skipped.
  const outsideTests = [module, ...module.children.allSuites()].flatMap((suite) => suite.errors());
  const { prepareDuration, setupDuration, collectDuration, duration } = module.diagnostic();
  return {
    suite: module.project.name,
    path,
    passed: tests.length - notPassed.length,
    failures: [
      ...outsideTests.map(({ message }) => `${path}: ${message}`),
      ...notPassed.map((test) => describeFailure(path, test)),
    ],
    seconds: (prepareDuration + setupDuration + collectDuration + duration) / 1000,
    endedAt: Date.now(),
  };
}

function describeFailure(path: string, test: TestCase): string {
  const [error] = test.result().errors ?? [];
  const line = error?.stacks?.find(({ file }) => file === test.module.moduleId)?.line;
  return `${path}${line ? `:${line}` : ''} ${test.fullName}: ${error?.message ?? 'It was skipped.'}`;
}
