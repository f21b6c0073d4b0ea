import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../kube/errors.ts';

/** Repeats an attempt until it returns neither `false` nor an error. An abort ends the wait with its reason. */
export async function until(
  what: string,
  attempt: () => unknown,
  { seconds = 180, signal }: { seconds?: number; signal?: AbortSignal } = {},
): Promise<void> {
  const deadline = performance.now() + seconds * 1000;
  for (let pause = 50; ; pause = Math.min(pause * 1.5, 400)) {
    let failure = '';
    try {
      if ((await attempt()) !== false) return;
    } catch (error) {
      failure = `\n${messageOf(error)}`;
    }
    signal?.throwIfAborted();
    if (performance.now() > deadline) throw new Error(`Waited ${seconds} s for ${what}.${failure}`);
    await setTimeout(pause);
  }
}
