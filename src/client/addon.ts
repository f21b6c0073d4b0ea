// The package's `plenum/addon`: what a task's main container uses to learn its work and report on it.
import { openAsBlob } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { addonEnv } from '../api/tasks/addon-pod.ts';
import { taskLimits } from '../api/tasks/limits.ts';
import type { Attached, TaskReport } from '../api/tasks/task.ts';
import { withRetries, receive, segment, type Call, type Endpoint } from './http.ts';
import type { Assignment, ReportChange, TagChange } from './wire.ts';

export { ApiError } from './error.ts';
export type { Assignment, ReportChange, TagChange };

/** The task that this pod runs. Each call retries for up to two minutes if Plenum is unavailable. */
export interface CurrentTask<Data = Assignment['data']> extends Omit<Assignment, 'data'> {
  /** The task's data, merged over its kind's. Nothing checks that it is a `Data`. */
  data: Data;
  /** Several changes at once. */
  report(change: ReportChange): Promise<TaskReport>;
  progress(completed: number, total?: number): Promise<TaskReport>;
  activity(line: string): Promise<TaskReport>;
  /** Records a problem. Only the exit code decides whether the task fails. */
  error(line: string): Promise<TaskReport>;
  result(result: Record<string, unknown>): Promise<TaskReport>;
  /** Changes the subject's tags, and returns all that it has. */
  tag(change: TagChange): Promise<string[]>;
  /** Keeps a file with the task, replacing any of that name. */
  attach(name: string, content: string | Uint8Array | Blob): Promise<Attached>;
  attachFile(path: string, name?: string): Promise<Attached>;
}

export async function currentTask<Data = Assignment['data']>(
  env: Record<string, string | undefined> = process.env,
): Promise<CurrentTask<Data>> {
  const endpoint = endpointIn(env);
  const ask = <T>(path: string, call?: Call) =>
    withRetries(() => receive<T>(endpoint, `/api/v1/addon${path}`, call));
  const report = (json: ReportChange) => ask<TaskReport>('/report', { method: 'POST', json });
  const attach = (name: string, content: string | Uint8Array | Blob) =>
    ask<Attached>(`/files/${segment(name)}`, { method: 'PUT', bytes: new Blob([content]) });

  const assignment = await ask<Assignment>('/task');
  return {
    ...assignment,
    data: assignment.data as Data,
    report,
    progress: (completed, total) => report({ completed, total }),
    activity: (line) => report({ activity: [truncate(line)] }),
    error: (line) => report({ errors: [truncate(line)] }),
    result: (result) => report({ result }),
    tag: async (json) => (await ask<{ tags: string[] }>('/tags', { method: 'POST', json })).tags,
    attach,
    attachFile: async (path, name = basename(path)) => attach(name, await openAsBlob(path)),
  };
}

function endpointIn(env: Record<string, string | undefined>): Endpoint {
  const { [addonEnv.apiUrl]: url, [addonEnv.tokenFile]: tokenFile } = env;
  if (url && tokenFile) return { url, token: () => readFile(tokenFile, 'utf8') };
  throw new Error(
    `${addonEnv.apiUrl} and ${addonEnv.tokenFile} are not set: an addon must run as the main container of a Task.`,
  );
}

/** Truncates a long stack trace, so that reporting one error never raises another. */
function truncate(line: string): string {
  const limit = taskLimits.reportEntryLength;
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line;
}
