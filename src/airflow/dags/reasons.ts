import { defineFaultReasons } from '../../fault.ts';

/** Of the conditions `DAGStorageReady` and `DAGsSynced`. The DAG server's protocol has those of a source. */
export const dagReasons = defineFaultReasons({
  DagServerReady: { meaning: 'The DAG server is up' },
  Synced: { meaning: 'Every source was read at its last sync' },
  Syncing: { meaning: 'The DAG server has not read a source yet' },
  Checking: { meaning: '[The gate](gate.md) is checking a new revision' },
  RevisionHeld: {
    meaning: 'A new revision failed its check, and the last good one keeps running',
    remedy: 'Mend what the message names, or `plenum dags promote`',
  },
  RolledBack: {
    meaning: 'An earlier revision runs, until the source next changes',
    remedy: 'Mend the source, or `plenum dags promote`',
  },
  DagServerUnreachable: {
    meaning: 'The operator gets no answer from the DAG server',
    remedy: 'Look for a NetworkPolicy or firewall that blocks the operator',
    transient: true,
  },
});
