import { createInterface } from 'node:readline/promises';

/** The answer, or undefined if nobody is at a terminal to give one. */
export async function ask(question: string): Promise<string | undefined> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt.question(question).catch(() => '');
  prompt.close();
  return answer.trim();
}
