// The library's `parseAllDocuments`, one document at a time and within limits: each token costs it about 1 KiB of memory.
import { Composer, Lexer, Parser, type Document, type LineCounter } from 'yaml';
import { kubectlScalars } from './scalars.ts';

/** A line such as `name: value` has seven. */
const maxTokens = { document: 100_000, text: 1_000_000 };
/** Kubernetes stores no larger object. */
const maxDocumentLength = 1.5 * 2 ** 20;

const options = {
  schema: 'failsafe',
  customTags: kubectlScalars,
  resolveKnownTags: false,
  // The library would compare every key with every other. `toJson` finds repeated ones.
  uniqueKeys: false,
  prettyErrors: false,
  logLevel: 'error',
} as const;

/** Ends with a message in place of a document if the text is beyond a limit. */
export function* composeDocuments(
  text: string,
  lineCounter: LineCounter,
): Generator<Document | string, void> {
  const parser = new Parser(lineCounter.addNewLine);
  const composer = new Composer(options);
  lineCounter.addNewLine(0);
  let [count, documentStart, length] = [0, 0, 0];
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > maxTokens.text)
      return yield `it has more than ${maxTokens.text.toLocaleString('en')} words and marks; split it into several files`;
    if (count - documentStart > maxTokens.document)
      return yield `a document has more than ${maxTokens.document.toLocaleString('en')} words and marks; split it with ---`;
    if ((length += lexeme.length) > maxDocumentLength)
      return yield 'a document is larger than 1.5 MiB, which Kubernetes refuses; split it with ---';
    for (const token of parser.next(lexeme)) {
      if (token.type === 'document') [documentStart, length] = [count, 0];
      yield* composer.next(token);
    }
  }
  for (const token of parser.end()) yield* composer.next(token);
  yield* composer.end();
}
