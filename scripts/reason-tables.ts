// The manual's tables of reasons, written from their declarations. A page asks for one with a pair of comments:
//   <!-- reasons: src/tasks/reasons.ts#taskReasons -->
//   <!-- end of reasons -->
// A block may name several tables, and `#taskReasons.Name` takes one reason of a table.
import { readdir, readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { format, resolveConfig } from 'prettier';
import type { Reason } from '../src/api/reason.ts';
import { packagePath } from '../src/package-root.ts';

const block = /(<!-- reasons: ([^>]+) -->\n)[^]*?(<!-- end of reasons -->)/g;

/** Each page that has such tables, with them filled in. Throws if a declared reason is on no page. */
export async function pagesWithReasons(): Promise<Map<string, string>> {
  const declared = await declaredTables();
  const listed = new Set<Reason>();
  const reasonsOf = (id: string, page: string): Reason[] => {
    const [, tableId = id, only] = /^(.*#\w+)\.(\w+)$/.exec(id) ?? [];
    const reasons = declared.get(tableId)?.filter(({ name }) => !only || name === only);
    if (!reasons?.length)
      throw new Error(`${page} asks for ${id}, which no reasons.ts or protocol.ts declares.`);
    for (const reason of reasons) listed.add(reason);
    return reasons;
  };

  const pages = new Map<string, string>();
  for (const page of await filesIn('docs', (name) => name.endsWith('.md'))) {
    const text = await readFile(packagePath(page), 'utf8');
    if (!text.match(block)) continue;
    const filled = text.replace(block, (_, start: string, ids: string, end: string) => {
      const reasons = new Set(ids.split(/\s+/).flatMap((id) => reasonsOf(id, page)));
      return `${start}\n${table([...reasons])}\n\n${end}`;
    });
    pages.set(
      page,
      await format(filled, { ...(await resolveConfig(packagePath(page))), parser: 'markdown' }),
    );
  }
  const unlisted = [...declared].flatMap(([id, reasons]) =>
    reasons.filter((reason) => !listed.has(reason)).map(({ name }) => `${id}.${name}`),
  );
  if (unlisted.length > 0)
    throw new Error(`No page lists ${unlisted.join(', ')}. Add a "<!-- reasons: ... -->" block to one.`);
  return pages;
}

/** Every export named `...Reasons` of a `reasons.ts` or a program's `protocol.ts`, by `path#export`. */
async function declaredTables(): Promise<Map<string, Reason[]>> {
  const tables = new Map<string, Reason[]>();
  for (const path of await filesIn('src', (name) => name === 'reasons.ts' || name === 'protocol.ts')) {
    const exports: Record<string, Record<string, Reason>> = await import(packagePath(path));
    for (const [name, reasons] of Object.entries(exports))
      if (name.endsWith('Reasons')) tables.set(`${path}#${name}`, Object.values(reasons));
  }
  return tables;
}

async function filesIn(folder: string, matches: (name: string) => boolean): Promise<string[]> {
  const paths = await readdir(packagePath(folder), { recursive: true });
  return paths.filter((path) => matches(basename(path))).map((path) => `${folder}/${path}`);
}

function table(reasons: Reason[]): string {
  const row = (...cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [
    row('Reason', 'Meaning', 'What to do'),
    row('-', '-', '-'),
    ...reasons.map(({ name, meaning, remedy }) => row(`\`${name}\``, meaning, remedy ?? '')),
  ].join('\n');
}
