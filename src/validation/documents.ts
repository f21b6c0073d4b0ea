import { isUtf8 } from 'node:buffer';
import { lineNumber, readDocuments, type YamlDocument } from '../yaml/read.ts';
import type { Finding } from './finding.ts';

/** Reads a file of manifests. As for kubectl, it is UTF-8 unless a byte order mark says UTF-16. */
export function* readManifestFile(bytes: Buffer): Generator<YamlDocument | Finding, void> {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  const text = new TextDecoder(encoding).decode(bytes);
  for (const read of readDocuments(text)) {
    yield 'value' in read
      ? read
      : {
          severity: read.kind === 'ignored' ? 'warning' : 'error',
          line: read.line,
          message: read.kind === 'syntax' ? `not valid YAML: ${read.message}` : read.message,
        };
  }
  if (!encoding && !isUtf8(bytes)) {
    const message = 'the file is not UTF-8, so a character here is lost; save it as UTF-8';
    yield { severity: 'warning', line: lineNumber(text, text.indexOf('\ufffd')), message };
  }
}
