import type { Failure } from './failure.ts';
import { duration, indent, isInteractive, painterFor, plain, type Paint } from './terminal.ts';

interface Step {
  title: string;
  detail: string;
  startedAt: number;
  timer: NodeJS.Timeout;
  brief?: boolean;
}

const spinner = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const marks = { good: ['green', '✓'], bad: ['red', '✗'], warning: ['yellow', '!'] } as const;

/** What a command is doing: a spinner on a terminal, and plain lines in a pipe or a log. */
export class ProgressDisplay {
  readonly #stream: NodeJS.WriteStream;
  readonly #interactive: boolean;
  readonly #paint: Paint;
  #step: Step | undefined;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
    this.#interactive = isInteractive(stream);
    this.#paint = painterFor(stream);
  }

  /** Begins a step. It lasts until the next begins, a result is printed or the command ends. */
  step(title: string): void {
    this.done();
    const timer = this.#interactive
      ? setInterval(() => this.#draw(), 100)
      : setInterval(() => this.note(`still at it, after ${this.#elapsed()}`), 30_000);
    this.#step = { title: plain(title), detail: '', startedAt: performance.now(), timer: timer.unref() };
    if (this.#interactive) this.#draw();
    else this.#line(`${this.#step.title}...`);
  }

  /** A step that prints no line: a spinner on a terminal, and nothing elsewhere. */
  briefStep(title: string): void {
    if (!this.#interactive) return;
    this.step(title);
    if (this.#step) this.#step.brief = true;
  }

  /** What the step is waiting for just now. Saying it again prints nothing. */
  detail(text: string): void {
    if (!this.#step || this.#step.detail === text) return;
    this.#step.detail = text;
    if (!this.#interactive && text) this.note(text);
  }

  note(text: string): void {
    this.#line(this.#paint('dim', indent(plain(text), this.#step ? 2 : 0)));
  }

  /** Something that has happened, which stays on the screen. */
  event(kind: keyof typeof marks, text: string): void {
    const [colour, mark] = marks[kind];
    const line = `${this.#paint(colour, mark)} ${indent(plain(text)).trimStart()}`;
    this.#line(indent(line, this.#step ? 2 : 0));
  }

  done(): void {
    this.#end('good');
  }

  fail(): void {
    this.#end('bad');
  }

  error({ message, nextStep }: Failure): void {
    this.#line(`${this.#paint('red', 'Error:')} ${plain(message)}`);
    if (nextStep) this.#line(plain(nextStep));
  }

  #end(kind: keyof typeof marks): void {
    if (!this.#step) return;
    const summary = `${this.#step.title} (${this.#elapsed()})`;
    const { timer, brief } = this.#step;
    clearInterval(timer);
    this.#step = undefined;
    if (brief) this.#stream.write('\r\x1b[K');
    else if (this.#interactive) this.event(kind, summary);
  }

  #elapsed(): string {
    return duration(performance.now() - (this.#step?.startedAt ?? 0));
  }

  #line(text: string): void {
    this.#stream.write(`${this.#interactive ? '\r\x1b[K' : ''}${text}\n`);
    if (this.#interactive) this.#draw();
  }

  #draw(): void {
    if (!this.#step) return;
    const { title, detail } = this.#step;
    const frame = spinner.charAt(Math.floor(performance.now() / 100) % spinner.length);
    // A line that wrapped could not be redrawn.
    const text = `${title} (${this.#elapsed()}) ${plain(detail).replaceAll(/\s+/g, ' ')}`;
    const fitted = text.slice(0, (this.#stream.columns || 80) - 3);
    this.#stream.write(`\r\x1b[K${this.#paint('cyan', frame)} ${fitted}`);
  }
}
