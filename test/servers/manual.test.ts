import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/package-root.ts';

const pages = readdirSync(packagePath('docs'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.md'))
  .map((file) => `docs/${file}`);
const rootPages = readdirSync(packagePath('')).filter((file) => file.endsWith('.md'));
const read = (page: string) => readFileSync(packagePath(page), 'utf8').replaceAll(/^```.*?^```/gms, '');

const anchorsOf = (page: string) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^-\w ]/g, '')
      .replaceAll(' ', '-'),
  );

test.each([...rootPages, ...pages])('every link of %s leads somewhere', (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
    ([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(packagePath(target)) || (anchor && !anchorsOf(target).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the README leads to every page', () => {
  const readme = read('README.md');
  expect(pages.filter((page) => !page.includes('reference/') && !readme.includes(`(${page}`))).toEqual([]);
});
