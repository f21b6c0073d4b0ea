import { expect, test } from 'vitest';
import { plugins } from './step.ts';

function run(paths) {
  const metadata = { name: 'plugins', annotations: { 'plenum.dev/paths': JSON.stringify(paths) } };
  const step = {
    cluster: { spec: { plugins: { configMapRef: { name: 'plugins' } } } },
    configMap: async () => ({ metadata, data: { 'a.py': '', 'b.py': '' } }),
  };
  return plugins(step, { image: { reference: 'airflow', base: 'airflow' } });
}

test('each key is mounted at its path, or else under its own name', async () => {
  const { value } = await run({ 'a.py': 'hooks/a.py' });
  expect(value.plugins.container.volumeMounts.map(({ mountPath }) => mountPath)).toEqual([
    '/opt/airflow/plugins/hooks/a.py',
    '/opt/airflow/plugins/b.py',
  ]);
});

test.for(['../a.py', '/a.py', 'b.py', 'b.py/a.py'])('the path %s is refused', async (path) => {
  await expect(run({ 'a.py': path })).rejects.toMatchObject({
    outcome: { is: 'stalled', reason: { name: 'InvalidPlugins' } },
  });
});
