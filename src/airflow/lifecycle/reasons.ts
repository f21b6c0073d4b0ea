import { defineReasons } from '../../api/reason.ts';

/** Of `ComponentsReady` in a pause or a switch of executor, and of `MigrationReady` in an upgrade. */
export const drainReasons = defineReasons({
  Stopping: { meaning: "The tasks have ended or run out of time, and Airflow's pods are stopping" },
});

/** The Events of a deletion. */
export const deletionEventReasons = defineReasons({
  LastBackupTaken: { meaning: 'The cluster can be restored from the backup that the message names' },
  VolumeKept: {
    meaning: 'No last backup could be taken, so the volume and keys were kept',
    remedy: 'Run `plenum restore NAME`, or delete the ConfigMap `NAME-retained` to let them go',
  },
});
