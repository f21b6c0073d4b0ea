import { expect, test } from 'vitest';
import { unservedMessage } from './message.ts';

test('each queue has a line, and what is left out is counted', () => {
  const queues = [
    { name: 'gpu', tasks: ['a.x', 'a.y'], taskCount: 5 },
    { name: 'night', tasks: ['b.z'], taskCount: 1 },
  ];
  const lines = unservedMessage({ queues, queueCount: 4 }, { late: { queues: ['night'], replicas: 0 } });
  expect(lines.split('\n')).toEqual([
    expect.stringMatching(
      /^The tasks "a.x", "a.y" and 3 more wait on the queue "gpu", which no worker group/,
    ),
    expect.stringMatching(/^The task "b.z" waits on the queue "night", .*workerGroups.late.replicas.$/),
    'Tasks wait on 2 more such queues.',
  ]);
});

test('a name is cut short, and can start no line and hold no terminal code', () => {
  const queues = [{ name: '"\n\u001B[2J\u009B\u202E', tasks: ['😀'.repeat(500)], taskCount: 1 }];
  expect(unservedMessage({ queues, queueCount: 1 }, {})).toContain(
    `The task "${'😀'.repeat(128)}..." waits on the queue "\\"??[2J??", which`,
  );
});
