// A backup's stored format, which docs/backups.md states. Every later release must read it.
import * as z from 'zod/mini';
import { Fault } from '../../../fault.ts';
import { databaseJobReasons } from '../protocol.ts';

export const currentFormat = 1;

/** The objects in a backup's folder. */
export const backupObjects = {
  /** Empty, and written first, so that a listing shows which cluster owns even a half-written backup. */
  owner: (clusterUid: string) => `cluster-${clusterUid}`,
  part: (index: number) => `database.dump.${String(index).padStart(4, '0')}`,
  fernetKey: 'fernet-key',
  /** Written last and deleted first: a folder is a backup only while it has this. */
  manifest: 'manifest.json',
} as const;

const manifest = z.object({
  format: z.literal(currentFormat),
  cluster: z.object({ namespace: z.string(), name: z.string(), uid: z.string() }),
  airflowVersion: z.string(),
  cause: z.string(),
  finishedAt: z.iso.datetime(),
  database: z.object({ parts: z.int(), size: z.int(), sha256: z.string() }),
});

export type BackupManifest = z.output<typeof manifest>;

export function parseManifest(name: string, text: string): BackupManifest {
  let json: { format?: unknown } | undefined;
  try {
    json = JSON.parse(text) as typeof json;
    return manifest.parse(json);
  } catch (cause) {
    if (typeof json?.format === 'number' && json.format > currentFormat)
      throw new Fault(
        databaseJobReasons.BackupTooNew,
        `The backup "${name}" has format ${json.format}, and this release of Plenum reads up to ${currentFormat}. Upgrade Plenum.`,
      );
    throw damaged(name, `its ${backupObjects.manifest} can't be read`, cause);
  }
}

export function damaged(name: string, how: string, cause?: unknown): Fault {
  return new Fault(
    databaseJobReasons.BackupDamaged,
    `The backup "${name}" is damaged: ${how}. Nothing was restored. Create the cluster again from another backup.`,
    { cause },
  );
}
