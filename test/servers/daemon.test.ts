import { expect, test } from 'vitest';
import { exec, freePorts } from './daemon.ts';

// Among so many, two independent draws would share about a dozen.
const count = 500;

test('a port that is not bound yet goes to no other caller, in this process or another', async () => {
  const ours = (await Promise.all([freePorts(count), freePorts(count)])).flat();
  const script = `
    const { freePorts } = await import(${JSON.stringify(import.meta.resolve('./daemon.ts'))});
    console.log(JSON.stringify(await freePorts(${count})));`;
  const theirs = JSON.parse(
    await exec([process.execPath, '--import=tsx', '--input-type=module', '-e', script]),
  );
  expect(new Set([...ours, ...theirs]).size).toBe(3 * count);
});
