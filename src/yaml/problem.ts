export interface YamlProblem {
  kind:
    | 'syntax'
    | 'content' // valid YAML that can't become JSON
    | 'tooLarge'
    | 'ignored'; // kubectl reads the document, but silently drops a part of it
  line: number;
  message: string;
}

export class YamlError extends Error {
  override name = 'YamlError';
  readonly kind: YamlProblem['kind'];

  constructor({ kind, line, message }: YamlProblem) {
    super(`${message} (line ${line})`);
    this.kind = kind;
  }
}
