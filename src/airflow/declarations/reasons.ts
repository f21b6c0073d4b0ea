import { defineReasons } from '../../api/reason.ts';

/** Of the condition `DeclarationsApplied`. */
export const declarationReasons = defineReasons({
  Applied: { meaning: "Airflow has the spec's connections, variables and pools" },
  NothingDeclared: { meaning: 'The spec has none' },
  InvalidConnection: {
    meaning: "A connection's Secret holds neither a URI nor JSON",
    remedy: 'Correct the value',
  },
  MadeByHand: {
    meaning:
      "Someone made a connection, variable or pool of [a declared name](connections-and-plugins.md). This doesn't hold back `Ready`",
    remedy: 'Delete it in Airflow, or remove it from the spec',
  },
});
