// Messages here reach logs and statuses, so they name files and lines, and never quote them.
import { isUtf8 } from 'node:buffer';
import type { Stats } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { OutputKind } from './protocol.ts';

export type OutputData = Map<string, Buffer>;

/** Kubernetes' limit on the values of a Secret or ConfigMap, together. */
const maxBytes = 2 ** 20;
const whiteSpace = Buffer.from('\t\n\r');
const dataKey = /^(?!\.\.)[-._a-zA-Z0-9]{1,253}$/;

/** A file, or each file of a folder, by name. `root` is the folder that both containers see. */
export async function readFiles(path: string, root: string): Promise<OutputData> {
  const isFolder = (await inspect(path, root)).isDirectory();
  const paths = isFolder ? (await readdir(path)).toSorted().map((name) => join(path, name)) : [path];
  if (paths.length === 0) throw new Error(`The container wrote no file in ${path}.`);

  let bytes = 0;
  for (const file of paths) {
    const found = await inspect(file, root);
    if (!found.isFile())
      throw new Error(`${file} is not a plain file. Keep only files in ${path}, or pack them with tar.`);
    if (!dataKey.test(basename(file))) {
      throw new Error(
        `${JSON.stringify(file)} can't be a data key. Name it with letters, digits, dashes, dots and underscores.`,
      );
    }
    bytes += found.size;
  }
  if (bytes > maxBytes) {
    throw new Error(
      `${path} is ${bytes} bytes, and a Secret or ConfigMap holds at most 1 MiB (${maxBytes}). Compress it, or use a volume.`,
    );
  }
  const content: OutputData = new Map();
  for (const file of paths) content.set(basename(file), await readFile(file));
  return content;
}

/** The KEY=value lines of a file. A value is the rest of its line, verbatim. */
export async function readVariables(path: string, root: string): Promise<OutputData> {
  if ((await inspect(path, root)).isDirectory())
    throw new Error(`${path} is a folder. envFile must name a file.`);
  const bytes = Buffer.concat([...(await readFiles(path, root)).values()]);
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new Error(`${path} is not UTF-8 text. Use a pipe for binary data.`);

  const content: OutputData = new Map();
  for (const [index, line] of new TextDecoder().decode(bytes).split(/\r?\n/).entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, key, value] = /^([a-zA-Z_]\w{0,199})=(.*)$/s.exec(line) ?? [];
    if (key === undefined || value === undefined) {
      throw new Error(
        `Line ${index + 1} of ${path} is not KEY=value, with a key of letters, digits and underscores.`,
      );
    }
    content.set(key, Buffer.from(value));
  }
  return content;
}

/** The fields of an object that hold the content. A ConfigMap keeps text apart, so that it stays readable. */
export function dataFields(kind: OutputKind, content: OutputData): Record<string, Record<string, string>> {
  const encoded = (encoding: BufferEncoding, wanted: (bytes: Buffer) => boolean) =>
    Object.fromEntries(
      [...content]
        .filter(([, bytes]) => wanted(bytes))
        .map(([key, bytes]) => [key, bytes.toString(encoding)]),
    );
  if (kind === 'Secret') return { data: encoded('base64', () => true) };
  // JSON spells a control character in six bytes, which could pass the API server's limit on a request.
  const isText = (bytes: Buffer): boolean =>
    isUtf8(bytes) && !bytes.some((byte) => byte < 32 && !whiteSpace.includes(byte));
  return { data: encoded('utf8', isText), binaryData: encoded('base64', (bytes) => !isText(bytes)) };
}

async function inspect(path: string, root: string): Promise<Stats> {
  const real = await realpath(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
    throw new Error(`The container did not write ${path}, or it is a link to nothing in ${root}.`);
  });
  // Outside the shared volume, a link would resolve to the collector's own files.
  if (!`${real}/`.startsWith(`${root}/`))
    throw new Error(`${path} is a link that leaves ${root}. Copy the file instead.`);
  return stat(real);
}
