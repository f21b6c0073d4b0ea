import type { TaskState } from '../api/tasks/fields.ts';
import type { Attached, Task, TaskReport } from '../api/tasks/task.ts';
import { jsonLines, withRetries, pause, receive, segment, send, type Call, type Endpoint } from './http.ts';
import type { GroupQuery, ListQuery, NewTask, Page, TaskQuery, Update } from './wire.ts';

export interface Abortable {
  signal?: AbortSignal | undefined;
}

export interface LogOptions extends Abortable {
  /** A sidecar, instead of `main`. */
  container?: string | undefined;
  /** An earlier attempt than the latest. */
  attempt?: number | undefined;
  /** Go on until the container ends. */
  follow?: boolean | undefined;
}

/** The objects of one kind in a namespace. */
export class Collection<T, Query extends ListQuery = ListQuery> {
  protected readonly endpoint: Endpoint;
  protected readonly path: string;

  constructor(endpoint: Endpoint, path: string) {
    this.endpoint = endpoint;
    this.path = path;
  }

  get(name: string): Promise<T> {
    return this.ask(name, '');
  }

  /** One page. */
  list(query?: Query): Promise<Page<T>> {
    return receive(this.endpoint, this.path, { query });
  }

  /** Every match, fetched a page at a time. */
  async *all(query?: Query): AsyncGenerator<T> {
    let cursor = query?.cursor;
    do {
      const page: Page<T> = await receive(this.endpoint, this.path, {
        query: { limit: 500, ...query, cursor },
      });
      yield* page.items;
      cursor = page.next;
    } while (cursor);
  }

  protected open(name: string, part: string, call?: Call): Promise<Response> {
    return send(this.endpoint, `${this.path}/${segment(name)}${part}`, call);
  }

  protected async ask<Answer>(name: string, part: string, call?: Call): Promise<Answer> {
    return (await (await this.open(name, part, call)).json()) as Answer;
  }
}

interface Work {
  spec: unknown;
  status?: { state?: TaskState | undefined };
}

// Not `isFinished` of the schemas, which would bring zod into every addon.
const ends: readonly (TaskState | undefined)[] = ['Succeeded', 'Failed', 'Canceled'];

/** What tasks and groups have in common. */
export class WorkCollection<T extends Work, Draft, Query extends GroupQuery> extends Collection<T, Query> {
  create(draft: Draft): Promise<T> {
    return receive(this.endpoint, this.path, { method: 'POST', json: draft });
  }

  /** Changes only the given fields, so concurrent changes to others are kept. */
  update(name: string, changes: Update<T['spec']>): Promise<T> {
    return this.ask(name, '', { method: 'PATCH', json: changes });
  }

  /** Clears `hold`. */
  submit(name: string): Promise<T> {
    return this.ask(name, '/submit', { method: 'POST' });
  }

  cancel(name: string): Promise<T> {
    return this.ask(name, '/cancel', { method: 'POST' });
  }

  async delete(name: string): Promise<void> {
    await this.open(name, '', { method: 'DELETE' });
  }

  /** The object as it is now, then after each change. It outlasts broken connections, and throws a 404 once the object is deleted. */
  async *watch(name: string, { signal }: Abortable = {}): AsyncGenerator<T, never> {
    const connect = () => this.open(name, '/watch', { signal });
    for (let response = await connect(); ; response = await withRetries(connect, signal)) {
      try {
        yield* jsonLines<T>(response.body);
      } catch (error) {
        if (signal?.aborted || error instanceof SyntaxError) throw error;
      }
      await pause(200);
    }
  }

  /** The object once it has succeeded, failed or been canceled. */
  async wait(name: string, options?: Abortable): Promise<T> {
    const changes = this.watch(name, options);
    for await (const object of changes) if (ends.includes(object.status?.state)) return object;
    throw new Error(`The watch on "${name}" ended.`);
  }
}

export class Tasks extends WorkCollection<Task, NewTask, TaskQuery> {
  report(name: string): Promise<TaskReport> {
    return this.ask(name, '/report');
  }

  /** Reads from the pod while it exists, and afterwards from the object store. */
  logs(name: string, { signal, ...query }: LogOptions = {}): Promise<Response> {
    return this.open(name, '/logs', { query, signal });
  }

  async attachments(name: string): Promise<Attached[]> {
    return (await this.ask<Page<Attached>>(name, '/attachments')).items;
  }

  attachment(name: string, file: string, options?: Abortable): Promise<Response> {
    return this.open(name, `/attachments/${segment(file)}`, options);
  }

  /** A tar.gz of `files`, or of them all. */
  tarball(name: string, { files, signal }: Abortable & { files?: string[] } = {}): Promise<Response> {
    return this.open(name, '/attachments.tar.gz', { query: { file: files }, signal });
  }
}
