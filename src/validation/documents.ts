import { isUtf8 } from 'node:buffer';
import { readDocuments, type YamlDocument } from '../yaml/read.ts';
import type { Finding } from './finding.ts';

/** Reads a file of manifests. As for kubectl, it is UTF-8 unless a byte order mark says UTF-16. */
export function readManifestFile(bytes: Buffer): { documents: YamlDocument[]; findings: Finding[] } {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  const text = new TextDecoder(encoding).decode(bytes);
  const { documents, problems } = readDocuments(text);
  const findings = problems.map(({ kind, line, message }): Finding => ({
    severity: kind === 'ignored' ? 'warning' : 'error',
    line,
    message: kind === 'syntax' ? `not valid YAML: ${message}` : message,
  }));
  if (!encoding && !isUtf8(bytes)) {
    const line = text.slice(0, text.indexOf('\ufffd')).split(/\r\n?|\n/).length;
    const message = 'the file is not UTF-8, so a character here is lost; save it as UTF-8';
    findings.push({ severity: 'warning', line, message });
  }
  return { documents, findings };
}
