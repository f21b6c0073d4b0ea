import { z } from 'zod';
import { duration, time } from '../fields.ts';
import { keyedBy, validated } from '../rules.ts';

export const gate = z.strictObject({
  enabled: z.boolean().default(true).describe('If false, every revision goes live as it arrives.'),
  tests: z
    .string()
    .min(1)
    .max(4096)
    .optional()
    .describe('A shell command that must succeed, such as `pytest`. It runs once the files have imported.'),
  testsUseConnections: z.boolean().default(false).describe('Let `tests` read Airflow’s connections.'),
  maxRemovedDags: z
    .int()
    .min(0)
    .optional()
    .describe('The most DAGs that one revision may remove. No limit if absent.'),
  timeout: duration
    .default('10m')
    .describe('How long the imports and tests may take together. A check that takes longer has failed.')
    .meta(validated({ rule: "duration(self) >= duration('1s')", message: 'timeout must be at least 1s' })),
});

export type Gate = z.output<typeof gate>;

export const defaultGate: Gate = gate.parse({});

const problem = z.strictObject({
  file: z.string().optional().describe('The file, relative to the DAG folder, if one is at fault.'),
  message: z.string().describe('The end of its traceback or of the tests’ output, or another cause.'),
});

export type GateProblem = z.output<typeof problem>;

export const findings = z.strictObject({
  problems: z.array(problem).optional().describe('The first few problems that the gate found.'),
  problemCount: z.int().optional().describe('How many it found.'),
});

export type Findings = z.output<typeof findings>;

/** The first problem in a line. The cause of a traceback or of a test's output is at its end. */
export function summarizeFindings({ problems: [first] = [], problemCount = 0 }: Findings): string {
  const [head = '', ...rest] = first?.message.trim().split('\n') ?? [];
  const end = first?.file
    ? rest.findLast((line) => /^[\w.]+(Error|Exception|Timeout)\b/.test(line))
    : undefined;
  const cause = first?.file ? `${first.file}: ${end ?? rest.at(-1) ?? head}` : `${head} ${rest.at(-1) ?? ''}`;
  return `${cause.trim().slice(0, 500)}${problemCount > 1 ? ` (${problemCount} problems in all)` : ''}`;
}

export const checkResult = z.strictObject({
  ...findings.shape,
  dagCount: z.int().optional().describe('How many DAGs the files have.'),
  removedDags: z.array(z.string()).optional().describe('The first few live DAGs that they lack.'),
});

export type CheckResult = z.output<typeof checkResult>;

export const folderChecksStatus = z
  .array(
    z.strictObject({ id: z.string().describe('The end of its annotation’s name.'), ...checkResult.shape }),
  )
  .meta(keyedBy('id'));

/** An annotation with this before an id asks for a check of a folder. Each has its own, so that many can ask at once. */
export const folderCheckPrefix = 'check.plenum.dev/';
export const maxFolderCheckParts = 16;

/** That annotation's value. The folder is in ConfigMaps, as `folderCheckPart` names them. */
export const folderCheckRequest = z.object({
  source: z.string(),
  parts: z.int().min(1).max(maxFolderCheckParts),
  /** Of all parts together, so that the right to write ConfigMaps is not enough to have code run. */
  sha256: z.string(),
  at: z.iso.datetime(),
});

export type FolderCheckRequest = z.output<typeof folderCheckRequest>;

/** The key in each part's `binaryData`. */
export const folderCheckKey = 'part';

export const folderCheckPart = (cluster: string, id: string, index: number): string =>
  `${cluster}-check-${id}-${index}`;

const verdict = z
  .enum(['Checking', 'Passed', 'Held', 'Superseded', 'Promoted', 'Unchecked'])
  .describe('What the gate made of it. `Unchecked` is for a first revision, or a gate that is off.');

export type Verdict = z.output<typeof verdict>;

export const candidateStatus = z.strictObject({
  revision: z.string().describe('A commit id, or a digest of the files.'),
  verdict: verdict
    .extract(['Checking', 'Passed', 'Held'])
    .describe('`Passed` waits for its packages to roll out.'),
  ...findings.shape,
});

export type CandidateStatus = z.output<typeof candidateStatus>;

export const historyEntry = z.strictObject({
  number: z.int().describe('Counts the source’s changes.'),
  revision: z.string().describe('The newest commit with these files, or their digest.'),
  arrivedAt: time.describe('When the files were first read.'),
  verdict,
  dagCount: z.int().optional().describe('How many DAGs it has.'),
  liveAt: time.optional().describe('When it last went live, if ever.'),
  live: z.boolean().optional().describe('Whether it is being served.'),
});

export type HistoryEntry = z.output<typeof historyEntry>;

/** The value of the annotation `plenum.dev/revision-request`. */
export const revisionRequest = z.object({
  id: z.string().min(1).max(64),
  action: z.enum(['promote', 'rollback']),
  source: z.string(),
  /** Or its beginning. */
  revision: z.string().max(64).optional(),
  /** For a rollback, the number in the history. It is exact where one commit has several snapshots. */
  entry: z.int().optional(),
  /** The newest number in the history that the person saw. A request is refused once the source has moved on. */
  newest: z.int(),
});

export type RevisionRequest = z.output<typeof revisionRequest>;

export const revisionAnswer = z.strictObject({
  id: z.string().describe('The request’s id.'),
  refusal: z.string().optional().describe('Why nothing was done.'),
});

export type RevisionAnswer = z.output<typeof revisionAnswer>;
