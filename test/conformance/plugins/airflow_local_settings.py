def dag_policy(dag):
    if dag.dag_id == "policies":
        dag.tags.add("tagged")


def task_policy(task):
    if task.dag_id == "policies":
        task.owner = "platform"


def pod_mutation_hook(pod):
    from kubernetes.client import V1EnvVar

    if pod.metadata.labels.get("dag_id") == "policies":
        pod.spec.containers[0].env.append(V1EnvVar("MUTATED", "mutated"))
