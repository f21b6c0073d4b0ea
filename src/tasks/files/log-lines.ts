const newline = 0x0a;
const space = 0x20;
const maxTimestampLength = 40;

export const note = (text: string): Buffer => Buffer.from(`[plenum] ${text}\n`);

/**
 * Joins several reads of a container's log, each with the kubelet's timestamps, into plain text that has no
 * line twice. A later read must repeat the last line of the one before; where it doesn't, the gap is marked.
 */
export class LogLines {
  /** The timestamps of the first and the last line kept. */
  first: string | undefined;
  last: string | undefined;
  /** The kubelet has answered with an error's text, as it does for a container that is gone. */
  unreadable = false;
  #stamp = '';
  #mode: 'stamp' | 'keep' | 'skip' = 'stamp';
  #catchingUp = false;
  #cut = false;

  /** Call before each read. */
  begin(): void {
    this.#cut ||= this.#mode === 'keep';
    this.#catchingUp = this.last !== undefined;
    this.#mode = 'stamp';
    this.#stamp = '';
  }

  /** The text to keep of the next bytes. Lines may be of any length. */
  push(chunk: Buffer): Buffer {
    const kept: Buffer[] = [];
    for (let at = 0; at < chunk.length;) {
      const found = chunk.indexOf(this.#mode === 'stamp' ? space : newline, at);
      const end = found < 0 ? chunk.length : found + 1;
      if (this.#mode === 'stamp') {
        this.#stamp += chunk.toString('latin1', at, Math.min(end, at + maxTimestampLength));
        if (found >= 0) {
          const prefix = this.#startLine(this.#stamp.trimEnd());
          this.#mode = prefix ? 'keep' : 'skip';
          if (prefix) kept.push(...prefix);
        }
      } else {
        if (this.#mode === 'keep') kept.push(chunk.subarray(at, end));
        if (found >= 0) [this.#mode, this.#stamp] = ['stamp', ''];
      }
      at = end;
    }
    return Buffer.concat(kept);
  }

  /** Returns what to write before the line that has this timestamp, or undefined to skip the line. */
  #startLine(stamp: string): Buffer[] | undefined {
    if (!/^\d{4}-\d\d-\d\dT/.test(stamp)) {
      this.unreadable = true;
      return undefined;
    }
    if (this.#catchingUp && this.last !== undefined) {
      if (stamp === this.last) this.#catchingUp = false;
      if (stamp <= this.last) return undefined;
    }
    const prefix: Buffer[] = [];
    if (this.#cut) prefix.push(Buffer.of(newline));
    if (this.#cut || this.#catchingUp) prefix.push(note('Part of the log may be missing here.'));
    this.#cut = this.#catchingUp = false;
    this.first ??= stamp;
    this.last = stamp;
    return prefix;
  }
}
