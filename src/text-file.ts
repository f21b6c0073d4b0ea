import { TextDecoder } from 'node:util';

/** As for kubectl and pip, a file is UTF-8 unless a byte order mark says UTF-16. */
export function textDecoderFor(bytes: Buffer): TextDecoder {
  return new TextDecoder({ fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)]);
}
