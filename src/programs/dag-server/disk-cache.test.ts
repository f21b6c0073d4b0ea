import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DiskCache } from './disk-cache.ts';

async function cacheOf(maxBytes) {
  const folder = await mkdtemp(join(tmpdir(), 'plenum-cache-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const cache = new DiskCache(folder, maxBytes);
  const filled = [];
  const read = async (key) => {
    const file = await cache.open(key, async (path) => {
      filled.push(key);
      await writeFile(path, key);
      return true;
    });
    return file.readFile('utf8').finally(() => file.close());
  };
  return { cache, folder, filled, read };
}

test('callers who ask together share one fill', async () => {
  const { read, filled } = await cacheOf(10);
  expect(await Promise.all([read('a'), read('a'), read('a')])).toEqual(['a', 'a', 'a']);
  expect(filled).toEqual(['a']);
});

test('the least recently used file makes room', async () => {
  const { read, filled, folder } = await cacheOf(2);
  for (const key of 'abacab') await read(key);
  expect(filled.join('')).toBe('abcb');
  expect(await readdir(folder)).toHaveLength(2);
});

test('files larger than the whole cache are served, also when asked for together', async () => {
  const { read } = await cacheOf(1);
  const keys = ['first', 'second', 'third'];
  expect(await Promise.all(keys.map(read))).toEqual(keys);
});

test('a failed fill leaves nothing, and is tried again', async () => {
  const { cache, read, folder } = await cacheOf(10);
  const failing = (path) => writeFile(path, 'half').then(() => Promise.reject(new Error('cut short')));
  await expect(cache.open('a', failing)).rejects.toThrow('cut short');
  expect(await readdir(folder)).toEqual([]);
  expect(await read('a')).toBe('a');
});
