// How a folder travels from a user's disk to the gate.
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import * as z from 'zod/mini';
import { Fault } from '../fault.ts';
import type { SourceLink } from './listing-checks.ts';
import { dagFileReasons } from './reasons.ts';

export interface LoadedFile {
  path: string;
  executable: boolean;
  content: Buffer;
}

export interface LoadedFolder {
  files: LoadedFile[];
  links: SourceLink[];
}

/** The DAG server holds it in memory, several times over. */
export const maxFolderBytes = 32 * 2 ** 20;

const packed = z.object({
  files: z.array(z.object({ path: z.string(), executable: z.boolean(), content: z.string() })),
  links: z.array(z.object({ path: z.string(), target: z.string() })),
});

export function packFolder({ files, links }: LoadedFolder): Promise<Buffer> {
  const encoded = files.map((file) => ({ ...file, content: file.content.toString('base64') }));
  return promisify(gzip)(JSON.stringify({ files: encoded, links }));
}

export async function unpackFolder(bytes: Buffer): Promise<LoadedFolder> {
  try {
    const json = await promisify(gunzip)(bytes, { maxOutputLength: 2 * maxFolderBytes });
    const { files, links } = packed.parse(JSON.parse(json.toString()));
    return { files: files.map((file) => ({ ...file, content: Buffer.from(file.content, 'base64') })), links };
  } catch (cause) {
    const message = 'The folder did not arrive whole. Use the CLI of the same release as the operator.';
    throw new Fault(dagFileReasons.InvalidSource, message, { cause });
  }
}
