import { defineReasons } from '../../api/reason.ts';

/** Of the condition `DatabaseReady`. */
export const databaseStepReasons = defineReasons({
  DatabaseReady: { meaning: 'PostgreSQL is up, or your own accepts the login' },
  Connecting: {
    meaning: 'A Job is trying the login to [your own database](database.md#when-it-doesnt-work)',
  },
  VolumeNotGrown: {
    meaning: "PostgreSQL is up, but its volume can't be resized. This doesn't hold back `Ready`",
    remedy: 'Ask the admin for quota, or for a StorageClass that allows expansion',
  },
});

/** Of the condition `HistoryCleaned`. */
export const cleanupReasons = defineReasons({
  CleanupScheduled: { meaning: 'Old history is removed on a schedule' },
  HistoryKept: { meaning: 'Nothing is removed from your own database unless `database.cleanup` is set' },
  CleanupFailed: { meaning: 'The last cleanup failed', remedy: 'See `plenum logs NAME cleanup`' },
});
