// On an API server of its own, where no controller would start the tasks.
import { expect, onTestFinished, test } from 'vitest';
import { buildConsole } from '../../console/build.js';
import { serveConsole } from '../../src/server/console/serve.ts';
import { visit } from '../support/console.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { queueIn } from '../support/tasks.ts';

test('of 10,000 tasks only those in sight are drawn, and the keyboard reaches them all', async () => {
  const [plane] = await Promise.all([startControlPlane(), buildConsole()]);
  onTestFinished(() => plane.stop());
  const namespace = await plane.createNamespace('console');
  const queue = queueIn(plane.client, namespace);
  const numbers = Array.from({ length: 10_000 }).keys();
  const create = async () => {
    for (const number of numbers) await queue.task(`task-${number}`, { kind: 'scan', priority: -number });
  };
  await Promise.all(Array.from({ length: 16 }, create));

  const running = await serveConsole({ client: plane.client, context: 'test', namespace });
  onTestFinished(() => running.close());
  const { page, sees, follow } = await visit(running.url);
  await follow('Queue');
  await sees('10,000 tasks');
  const rows = page.getByRole('list', { name: 'Tasks' }).getByRole('link');
  await rows.first().focus();
  await page.keyboard.press('End');
  await sees('task-9998');
  expect(await rows.count()).toBeLessThan(50);
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'task-9998' }).waitFor();
  await page.goBack();
  await page.getByRole('searchbox').fill('task-777');
  await sees('11 tasks');
  await queue.task('task-777-late');
  await sees('12 tasks');
});
