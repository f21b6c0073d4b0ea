// Writes the files that follow from the schemas and the reasons. With --check, fails if any is stale instead.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { stringify } from 'yaml';
import { z } from 'zod';
import { chartValues } from '../src/api/chart-values.ts';
import { crdOf } from '../src/api/crd.ts';
import { kinds } from '../src/api/kinds.ts';
import { packagePath } from '../src/package-root.ts';
import { openApiDocument } from '../src/server/openapi.ts';
import { pagesWithReasons } from './reason-tables.ts';
import { referencePage } from './reference-page.ts';

const notice = 'Generated from src/api by `npm run generate`. Do not edit.';

const files = await pagesWithReasons();
for (const kind of kinds) {
  const crd = stringify(crdOf(kind), { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false });
  files.set(`chart/crd-manifests/${kind.plural}.yaml`, `# ${notice}\n${crd}`);
  files.set(`docs/reference/${kind.kind.toLowerCase()}.md`, `<!-- ${notice} -->\n\n${referencePage(kind)}`);
}
const json = (value: object): string => `${JSON.stringify(value, undefined, 2)}\n`;
files.set('docs/reference/openapi.json', json(openApiDocument()));
files.set('chart/values.schema.json', json(z.toJSONSchema(chartValues, { target: 'draft-7', io: 'input' })));

for (const [name, content] of files) {
  const path = packagePath(name);
  if ((await readFile(path, 'utf8').catch(() => '')) === content) continue;
  if (process.argv.includes('--check')) {
    console.error(`${name} is stale. Run \`npm run generate\`.`);
    process.exitCode = 1;
  } else {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  }
}
