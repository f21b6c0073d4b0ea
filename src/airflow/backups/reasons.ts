import { defineReasons } from '../../api/reason.ts';

/** Of the condition `BackedUp`. An upgrade and a restore report through other conditions. */
export const backupReasons = defineReasons({
  BackedUp: { meaning: 'The message names the newest backup' },
  BackupsScheduled: { meaning: 'None has been taken yet' },
  NoBackups: { meaning: 'None is scheduled', remedy: 'Set `database.backup.schedule`' },
  BackingUp: { meaning: 'A backup is being taken' },
  BackupFailed: {
    meaning: 'The last [backup](backups.md#status) failed',
    remedy: 'See `plenum logs NAME backup`',
  },
  PruneFailed: {
    meaning: 'The last backup is complete, but old ones could not be deleted',
    remedy: "Let the bucket's key list and delete objects",
  },
});
