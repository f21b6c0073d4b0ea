import { defineReasons } from '../../api/reason.ts';

/** Of the conditions `DAGStorageReady` and `DAGsSynced`. The DAG server's protocol has those of a source. */
export const dagReasons = defineReasons({
  DagServerReady: { meaning: 'The DAG server is up' },
  Synced: { meaning: 'Every source was read at its last sync' },
  Syncing: { meaning: 'The DAG server has not read a source yet' },
  DagServerUnreachable: {
    meaning: 'The operator gets no answer from the DAG server',
    remedy: 'Look for a NetworkPolicy or firewall that blocks the operator',
  },
});
