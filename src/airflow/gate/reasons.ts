import { defineReasons } from '../../api/reason.ts';

/** Of the condition `DAGGateReady`, and one Event's. */
export const gateReasons = defineReasons({
  GateReady: { meaning: 'Nothing keeps [the gate](gate.md) from checking' },
  CheckUnavailable: {
    meaning: 'A check cannot run, so its revision waits. It is tried again',
    remedy: 'Fix the cause that the message names, or `plenum dags promote`',
  },
  FailedCreate: { meaning: "A quota has no room for a check's pod. Warm pods give way to it" },
});
