import { expect } from 'vitest';
import { isServing } from '../../src/kube/pod-state.ts';
import { probeDags, soon, type Airflow } from './airflow.ts';

const starts = `
import socket, time
from airflow.sdk import dag, task

@task
def report(index=0):
    return {"at": time.time(), "pod": socket.gethostname()}

@dag(is_paused_upon_creation=False)
def one():
    report()

@dag(is_paused_upon_creation=False)
def several():
    report.expand(index=list(range(4)))

one(), several()
`;

const overrides = `
import os, socket
from airflow.sdk import dag, task
from kubernetes.client import models as k8s

def overriding(**container):
    return {"pod_override": k8s.V1Pod(spec=k8s.V1PodSpec(containers=[k8s.V1Container(name="base", **container)]))}

@task
def report():
    return {"flavour": os.environ.get("FLAVOUR"), "pod": socket.gethostname()}

for name, container in {
    "flavoured": {"env": [k8s.V1EnvVar("FLAVOUR", "own")]},
    "large": {"resources": k8s.V1ResourceRequirements(requests={"memory": "1Gi"})},
    "misnamed": {"image": "Not An Image"},
}.items():
    dag(dag_id=name, is_paused_upon_creation=False)(lambda: report.override(executor_config=overriding(**container))())()
`;

export const warmDags = { ...probeDags, 'starts.py': starts, 'overrides.py': overrides };

/** Waits until the pool holds that many pods, all warm, and returns their names. */
export function fullPool(cluster: Airflow, size = 2) {
  return soon(async () => {
    const pods = await cluster.pods('warm');
    expect(pods.map(isServing)).toEqual(Array(size).fill(true));
    return pods.map(({ metadata }) => metadata.name);
  });
}

/** Waits for a pod that has a task of that run. */
export function podOfRun(cluster: Airflow, id: string) {
  return soon(async () => {
    const pod = (await cluster.pods('task')).find(({ metadata }) => metadata.annotations?.run_id === id);
    expect(pod).toBeDefined();
    return pod!;
  });
}

/** The arguments of `kubectl` that send a signal to a container's main process. */
export function signalling(pod: string, signal: string) {
  const script = `kill -${signal} $(cut -d" " -f1 /proc/1/task/1/children)`;
  return ['exec', pod, '-c', 'base', '--', 'sh', '-c', script];
}
