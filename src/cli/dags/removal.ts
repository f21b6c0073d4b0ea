import { ask } from '../ask.ts';
import { Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { count, indent, plain } from '../terminal.ts';

/** Is told what a push would remove before it changes anything, and throws to stop it. */
export type BeforeRemoving = (paths: string[]) => Promise<void>;

/** `howToAllow` is for a script, which can't be asked. Without it, the user has allowed the removal already. */
export function confirmRemoval({ progress }: Session, howToAllow: string | undefined): BeforeRemoving {
  return async (paths) => {
    if (paths.length === 0) return;
    const listing = `${count(paths.length, 'file')} that the folder lacks:\n${indent(plain(paths.join('\n')))}`;
    if (!howToAllow) return progress.note(`Removing ${listing}`);
    progress.done();
    const answer = await ask(`This removes ${listing}\nGo on? [y/N] `);
    if (answer === undefined)
      throw new Failure(`Nothing was pushed, because it would remove ${listing}`, howToAllow);
    if (!/^y(es)?$/i.test(answer)) throw new Failure('Nothing was pushed.');
  };
}
