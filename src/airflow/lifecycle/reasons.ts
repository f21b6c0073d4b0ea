import { defineReasons } from '../../api/reason.ts';

/** Of `ComponentsReady` in a pause or a switch of executor, and of `MigrationReady` in an upgrade. */
export const drainReasons = defineReasons({
  Stopping: { meaning: "The tasks have ended or run out of time, and Airflow's pods are stopping" },
});
