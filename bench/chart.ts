// `npx tsx bench/chart.ts RESULTS.json > docs/performance.svg`: draws the whole runs of `npm run bench -- airflow --json`.
import { readFileSync } from 'node:fs';
import { columns } from './airflow/columns.ts';
import type { TableId } from './airflow/tables.ts';
import { amount, type Figure, type Report } from './figures.ts';

const drawnIds: TableId[] = ['chain', 'fan-out', 'api-trigger'];

const [width, margin, labelWidth, longestBar, rowHeight] = [760, 20, 180, 380, 22];

// The chart has its own background, because a page's theme may differ from the system's.
const style = `
  svg { --ground: #fff; --ink: #1f2328; --faint: #59636e; --stock: #9aa4af; --plenum: #0969da }
  @media (prefers-color-scheme: dark) {
    svg { --ground: #0d1117; --ink: #f0f6fc; --faint: #9198a1; --stock: #59636e; --plenum: #4493f8 }
  }
  text { font: 13px system-ui, sans-serif; fill: var(--ink) }
  .title { font-weight: 600; font-size: 14px } .faint { fill: var(--faint) }
  .ground { fill: var(--ground) } .stock { fill: var(--stock) } .plenum { fill: var(--plenum) }`;

const escaped = (words: string): string => words.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const text = (x: number, y: number, words: string, kind = ''): string =>
  `<text x="${x.toFixed(1)}" y="${y}" class="${kind}">${escaped(words)}</text>`;

function panel({ title, unit, rows }: Figure, top: number): string[] {
  const longest = Math.max(...rows.map(({ samples, median }) => (samples > 0 ? median : 0)));
  const bars = rows.flatMap(({ name, samples, median, ratio }, index) => {
    const [x, y] = [margin + labelWidth, top + (index + 1) * rowHeight];
    if (samples === 0) return [text(margin, y, name, 'faint'), text(x, y, 'did not finish', 'faint')];
    const isOurs = name.startsWith(columns.plenum.title);
    const length = Math.max(2, (median / longest) * longestBar);
    const comparison = ratio < 1 ? `${(1 / ratio).toFixed(1)}× as fast` : `${ratio?.toFixed(1)}× as long`;
    return [
      text(margin, y, name, isOurs ? '' : 'faint'),
      `<rect x="${x}" y="${y - 12}" width="${length.toFixed(1)}" height="15" rx="2" class="${isOurs ? 'plenum' : 'stock'}"/>`,
      text(x + length + 8, y, amount(median, unit) + (isOurs && ratio ? `, ${comparison}` : '')),
    ];
  });
  return [text(margin, top, title, 'title'), ...bars];
}

function chart({ machine, results }: Report): string {
  const figures = drawnIds.flatMap((wanted) => results.airflow?.find(({ id }) => id === wanted) ?? []);
  if (figures.length === 0) throw new Error('The file has no whole runs. Run `npm run bench -- airflow`.');
  let top = margin + 12;
  const panels = figures.flatMap((figure) => {
    const drawn = panel(figure, top);
    top += (figure.rows.length + 1) * rowHeight + 16;
    return drawn;
  });
  const caption = `Medians, against ${columns.celery.title}; a scale for each group. ${machine.cores} cores, ${machine.cpu}.`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${top + margin}" width="${width}" role="img">`,
    '<title>Plenum and stock Airflow, timed on the same cluster</title>',
    `<style>${style}\n</style>`,
    '<rect width="100%" height="100%" rx="6" class="ground"/>',
    ...panels,
    text(margin, top, caption, 'faint'),
    '</svg>',
  ].join('\n');
}

console.log(chart(JSON.parse(readFileSync(process.argv[2] ?? 0, 'utf8')) as Report));
