import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { configMaps } from '../../src/kube/resources.ts';
import { localCluster } from '../support/local-cluster.ts';
import { sharedAirflow } from '../support/shared-airflow.ts';

const plugin = (name: string, word: string) => `
import os

from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin
from airflow.sdk import Variable

WORD = ${word}


class Listener:
    @hookimpl
    def on_task_instance_running(self):
        os.environ["HEARD"] = os.environ.get("HEARD", "") + f" {WORD}"


class Plugin(AirflowPlugin):
    name = "${name}"
    listeners = [Listener()]
`;

const dag = `
import os

from airflow.sdk import DAG, task

with DAG("listened", is_paused_upon_creation=False):

    @task
    def heard():
        from plenum_airflow import compat
        from plenum_airflow.launched_pods import pod_operator

        ours = compat.task_listeners().get_listener_manager().pm.is_registered(pod_operator)
        return {"words": sorted(os.environ["HEARD"].split()), "ours": ours}

    heard()
`;

test('a plugin that can load only inside a task has its listener called, and every other is called once', async () => {
  const kubernetes = await localCluster();
  const spec = { plugins: { configMapRef: { name: 'listeners' } }, variables: { word: 'late' } };
  const cluster = await sharedAirflow(kubernetes, { dags: { 'listened.py': dag }, spec, wait: false });
  await kubernetes.client.apply(configMaps, {
    metadata: { namespace: cluster.namespace, name: 'listeners' },
    data: { 'early.py': plugin('early', '"early"'), 'late.py': plugin('late', 'Variable.get("word")') },
  });
  await cluster.reaches('Ready', 'Ready');

  const run = await cluster.trigger('listened', randomUUID());
  expect(await run.end(), await run.log('heard').catch(String)).toBe('success');
  expect(await run.xcom('heard')).toEqual({ words: ['early', 'late'], ours: true });
});
