import { defineFaultReasons } from '../fault.ts';

/** Why a set of DAG files is refused, by the CLI or by the DAG server. */
export const dagFileReasons = defineFaultReasons({
  InvalidSource: {
    meaning: '`repo`, `ref`, `subPath` or the annotation `plenum.dev/paths` is malformed',
    remedy: 'Correct what the message names',
  },
  SourceTooLarge: {
    meaning: 'The source is over `maxSize`, or has over 100,000 files',
    remedy: 'Remove files, narrow `subPath`, or raise `maxSize`',
  },
  UnsafePath: {
    meaning: 'A link or an object key leads outside the DAG folder',
    remedy: 'Rename or remove it',
  },
});
