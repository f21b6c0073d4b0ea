import type { Backup } from './listing.ts';
import { isDefaultBackup } from './manifest.ts';

/** Which of a cluster's backups may go, now that the first of them has been taken. They come newest first. */
export function surplusBackups(backups: Backup[], keep: number): Backup[] {
  const [taken] = backups;
  if (!taken || taken.cause === 'deletion') return [];
  // It is the only way back, until the upgrade has succeeded and enough backups have been taken since.
  const isSpared = ({ cause, airflowVersion }: Backup, index: number): boolean =>
    cause === 'upgrade' &&
    backups.slice(0, index).filter((newer) => newer.airflowVersion !== airflowVersion).length < keep;
  return backups
    .filter((backup, index) => isDefaultBackup(backup) === isDefaultBackup(taken) && !isSpared(backup, index))
    .slice(keep);
}
