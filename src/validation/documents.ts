import { isUtf8 } from 'node:buffer';
import { textDecoderFor } from '../text-file.ts';
import { lineNumber, readDocuments, type YamlDocument } from '../yaml/read.ts';
import type { Finding } from './finding.ts';

/** Reads a file of manifests. */
export function* readManifestFile(bytes: Buffer): Generator<YamlDocument | Finding, void> {
  const decoder = textDecoderFor(bytes);
  const text = decoder.decode(bytes);
  for (const read of readDocuments(text)) {
    yield 'value' in read
      ? read
      : {
          severity: read.kind === 'ignored' ? 'warning' : 'error',
          line: read.line,
          message: read.kind === 'syntax' ? `not valid YAML: ${read.message}` : read.message,
        };
  }
  if (decoder.encoding === 'utf-8' && !isUtf8(bytes)) {
    const message = 'the file is not UTF-8, so a character here is lost; save it as UTF-8';
    yield { severity: 'warning', line: lineNumber(text, text.indexOf('\ufffd')), message };
  }
}
