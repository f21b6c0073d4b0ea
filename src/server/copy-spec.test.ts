import { expect, test } from 'vitest';
import { forCopy } from './copy-spec.ts';

const spec = {
  dags: { configMap: { name: 'from-git' } },
  extraDags: [
    { name: 'b', configMap: { name: 'more' } },
    { name: 'c', git: { repo: 'r' } },
  ],
  taskLogs: { type: 's3', s3: { bucket: 'logs', subPath: 'team/' } },
  database: { external: { secretRef: { name: 'uri' } } },
  ingress: { host: 'team.example', className: 'edge' },
};

test('a copy writes nowhere that its original does', () => {
  expect(forCopy(spec, 'copy', { spec })).toEqual({
    dags: { configMap: { name: 'copy-dag-files' } },
    extraDags: [{ name: 'b', configMap: { name: 'copy-dag-files-b' } }, spec.extraDags[1]],
    taskLogs: { type: 's3', s3: { bucket: 'logs', subPath: 'team/copy' } },
    database: {},
    ingress: { className: 'edge' },
  });
});

test('from a backup that holds no files, it reads the original’s', () => {
  expect(forCopy(spec, 'copy', {})).toMatchObject({ dags: spec.dags, extraDags: spec.extraDags });
});
