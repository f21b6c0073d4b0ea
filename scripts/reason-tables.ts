// The manual's tables of reasons, written from their declarations. A page asks for one with a pair of comments:
//   <!-- reasons: src/tasks/reasons.ts#taskReasons -->
//   <!-- end of reasons -->
import { readdir, readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { format, resolveConfig } from 'prettier';
import type { Reason } from '../src/api/reason.ts';
import { packagePath } from '../src/package-root.ts';

const block = /(<!-- reasons: ([^>]+) -->\n)[^]*?(<!-- end of reasons -->)/g;

/** Each page that has such tables, with them filled in. Throws if a declared table is on no page. */
export async function pagesWithReasons(): Promise<Map<string, string>> {
  const declared = await declaredTables();
  const unlisted = new Set(declared.keys());
  const reasonsOf = (id: string, page: string): Reason[] => {
    const reasons = declared.get(id);
    if (!reasons) throw new Error(`${page} asks for ${id}, which no reasons.ts declares.`);
    unlisted.delete(id);
    return reasons;
  };

  const pages = new Map<string, string>();
  for (const page of await filesIn('docs', (name) => name.endsWith('.md'))) {
    const text = await readFile(packagePath(page), 'utf8');
    if (!text.match(block)) continue;
    const filled = text.replace(block, (_, start: string, ids: string, end: string) => {
      const reasons = ids.split(/\s+/).flatMap((id) => reasonsOf(id, page));
      return `${start}\n${table(reasons)}\n\n${end}`;
    });
    pages.set(
      page,
      await format(filled, { ...(await resolveConfig(packagePath(page))), parser: 'markdown' }),
    );
  }
  if (unlisted.size > 0)
    throw new Error(`No page lists ${[...unlisted].join(', ')}. Add a "<!-- reasons: ... -->" block to one.`);
  return pages;
}

/** Every export named `...Reasons` of a `reasons.ts`, by `path#export`. */
async function declaredTables(): Promise<Map<string, Reason[]>> {
  const tables = new Map<string, Reason[]>();
  for (const path of await filesIn('src', (name) => name === 'reasons.ts')) {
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
