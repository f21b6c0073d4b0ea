import { defineFaultReasons } from '../fault.ts';

/** Why a stored backup can't be read. */
export const storedBackupReasons = defineFaultReasons({
  BackupDamaged: {
    meaning: "A part of the backup is missing or unreadable, or doesn't match its checksum",
    remedy: 'Restore another backup',
  },
  BackupTooNew: {
    meaning: 'A later release of Plenum wrote the backup',
    remedy: 'Upgrade Plenum',
  },
});
