import type { TaskReason } from '../reasons.ts';
import type { Wait } from './model.ts';

interface Rule {
  reason: TaskReason;
  describe: (other: string, detail?: string, otherDetail?: string) => string;
}

export const rules = {
  dependency: {
    reason: 'Dependency',
    describe: (other, kind, otherKind) =>
      `It waits for the task "${other}", because ${kind} depends on ${otherKind}.`,
  },
  unique: {
    reason: 'Unique',
    describe: (other, subject) =>
      `It waits for the task "${other}", which does the same work on the subject "${subject}".`,
  },
  behindIsolated: {
    reason: 'Isolated',
    describe: (other) => `It waits for the task "${other}", which runs alone.`,
  },
  isolated: {
    reason: 'Isolated',
    describe: (other) => `It runs alone, so it waits for the task "${other}" and any others ahead of it.`,
  },
} satisfies Record<string, Rule>;

/** A wait for another task. A pass makes thousands, and few are news, so the message is worded only when it is read. */
export class RuleWait implements Wait {
  readonly state = 'Postponed';
  readonly waitsFor: string;
  readonly #rule: Rule;
  readonly #detail: string | undefined;
  readonly #otherDetail: string | undefined;

  constructor(rule: Rule, other: string, detail?: string, otherDetail?: string) {
    this.waitsFor = other;
    this.#rule = rule;
    this.#detail = detail;
    this.#otherDetail = otherDetail;
  }

  get reason(): TaskReason {
    return this.#rule.reason;
  }

  get message(): string {
    return this.#rule.describe(this.waitsFor, this.#detail, this.#otherDetail);
  }

  equals(other: RuleWait): boolean {
    return (
      this.waitsFor === other.waitsFor &&
      this.#rule === other.#rule &&
      this.#detail === other.#detail &&
      this.#otherDetail === other.#otherDetail
    );
  }
}

export function sameMessage(a: Wait | undefined, b: Wait | undefined): boolean {
  return a instanceof RuleWait && b instanceof RuleWait ? a.equals(b) : a?.message === b?.message;
}
