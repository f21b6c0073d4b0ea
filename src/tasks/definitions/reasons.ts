import { defineReasons } from '../../api/reason.ts';

const shrinkIt = 'Flatten it, or keep large values in a file or a volume';

/** The reasons of the `Ready` condition of a TaskKind, Addon, Extension or Subject. */
export const definitionReasons = defineReasons({
  Valid: {
    meaning: "Tasks can use it. The message names any kind or addon that it lists and that doesn't exist",
  },
  DependencyCycle: {
    meaning: 'The TaskKind depends on itself',
    remedy: 'Remove one dependency of the cycle',
  },
  InvalidSelector: { meaning: "The selector can't be parsed", remedy: 'Correct it where the message says' },
  InvalidTag: {
    meaning: 'A tag of the Subject has an empty part, or spaces around one',
    remedy: 'Write `Category=Name`, or a bare `Category`',
  },
  InvalidData: { meaning: '`spec.data` is over the limits', remedy: shrinkIt },
  InvalidMetadata: { meaning: '`spec.metadata` is over the limits', remedy: shrinkIt },
});

export type DefinitionReason = keyof typeof definitionReasons;
