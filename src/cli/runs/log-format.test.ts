import { expect, test } from 'vitest';
import { exceptionOf, formatEntry } from './log-format.ts';

test('a line has its time in UTC and its level, or only its text', () => {
  const timestamp = '2026-03-01T12:00:01.123456+02:00';
  expect(formatEntry({ timestamp, level: 'info', event: 'hello' })).toBe('2026-03-01T10:00:01Z INFO hello');
  expect(formatEntry({ timestamp: null, event: 'raw output' })).toBe('raw output');
});

test('a task’s text can’t drive the terminal', () => {
  expect(formatEntry({ event: '\x1b[2Ja\rb\x07\tc' })).toBe('ab\tc');
});

test('chained exceptions read as Python prints them, with the raised one last', () => {
  const frames = [{ filename: 'dag.py', lineno: 7, name: 'load' }];
  const entry = {
    event: 'Task failed with exception',
    error_detail: [
      { exc_type: 'ValueError', exc_value: 'no price', frames },
      { exc_type: 'KeyError', exc_value: "'price'" },
    ],
  };
  expect(formatEntry(entry).split('\n')).toEqual([
    'Task failed with exception',
    'Traceback (most recent call last):',
    "KeyError: 'price'",
    'Traceback (most recent call last):',
    '  File "dag.py", line 7, in load',
    'ValueError: no price',
  ]);
  expect(exceptionOf(entry)).toBe('ValueError: no price');
});
