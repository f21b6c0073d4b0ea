"""
Airflow's KubernetesExecutor, with warm pods, and restricted to its own cluster's pods. Never move the class.

The stock one finds pods by scheduler id, a row number in its own database, so two clusters in one namespace
would adopt each other's pods. Here every pod has the cluster's label, and every query selects on it.

A task's pod is replaced only after it has terminated, and only if Airflow's database says that the task never started.
"""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

import jwt
from airflow.configuration import conf
from airflow.executors.workloads import ExecuteTask
from airflow.models.log import Log
from airflow.models.taskinstance import TaskInstance
from airflow.models.taskinstancekey import TaskInstanceKey
from airflow.providers.cncf.kubernetes.executors import kubernetes_executor_utils
from airflow.providers.cncf.kubernetes.executors.kubernetes_executor import KubernetesExecutor
from airflow.providers.cncf.kubernetes.executors.kubernetes_executor_types import KubernetesResults
from airflow.providers.cncf.kubernetes.kube_client import get_kube_client
from airflow.providers.cncf.kubernetes.kubernetes_helper_functions import annotations_to_key
from airflow.providers.cncf.kubernetes.pod_generator import PodGenerator
from airflow.utils.session import create_session
from airflow.utils.state import TaskInstanceState
from kubernetes.client import CoreV1Api, V1Pod
from sqlalchemy import select, update

from plenum_airflow.executor import pod_ends, pod_logs
from plenum_airflow.executor.launcher import Launch, Launcher
from plenum_airflow.executor.other_workloads import OtherWorkloads
from plenum_airflow.executor.pod_watcher import INTERRUPTED, PodWatcher
from plenum_airflow.task import task_pod
from plenum_airflow.workarounds import label_values

MAX_POD_REPLACEMENTS = 3
REFUSED_CHECK_SECONDS = 5


class PlenumExecutor(KubernetesExecutor):
    kube_scheduler: kubernetes_executor_utils.AirflowKubernetesScheduler
    scheduler_job_id: str
    supports_callbacks = True
    supports_connection_test = True

    def start(self) -> None:
        # Airflow has no setting for this class, and makes a new watcher whenever one dies.
        kubernetes_executor_utils.KubernetesJobWatcher = PodWatcher  # type: ignore[misc]
        super().start()
        self._launches: dict[TaskInstanceKey, Launch] = {}
        self._refused_check_due = 0.0
        self._launcher = Launcher(
            self.kube_client,
            namespace=self.kube_config.kube_namespace,
            scheduler_id=self.scheduler_job_id,
            batch_size=self.kube_config.worker_pods_creation_batch_size,
            with_new_token=self._with_new_token,
        )
        self._salvage = pod_logs.Salvage(self.kube_client)
        self._others = OtherWorkloads(
            self.kube_client,
            self.kube_config.kube_namespace,
            lambda workload, metadata: self._launcher.template().other_pod(self._with_new_token(workload), metadata),
        )

    def queue_workload(self, workload: Any, session: Any) -> None:
        if isinstance(workload, ExecuteTask):
            super().queue_workload(workload, session)
        else:
            self._others.add(workload)
            self.running.add(workload.key)

    def execute_async(
        self, key: TaskInstanceKey, command: Any, queue: str | None = None, executor_config: Any = None
    ) -> None:
        (workload,) = command
        self.event_buffer[key] = (TaskInstanceState.QUEUED, self.scheduler_job_id)
        self._launches[key] = Launch(workload)

    def sync(self) -> None:
        self._check_refused_launches()
        self._launch_waiting()
        for workload, error in self._others.ended():
            self.change_state(workload.key, workload.failure_state if error else workload.success_state, error)
        super().sync()
        # Airflow never empties this, and deletes each pod in it again after every event. The watch reports them too.
        self.completed.clear()

    def _launch_waiting(self) -> None:
        waiting = {key: launch for key, launch in self._launches.items() if not launch.pod}
        if not waiting:
            return
        previous_kind = {key: launch.refusal and launch.refusal.kind for key, launch in waiting.items()}
        self._launcher.launch(list(waiting.values()))
        for key, launch in waiting.items():
            if not (refusal := launch.refusal) or refusal.kind == previous_kind[key]:
                continue
            self.log.warning("No pod for %s: %s", key, refusal.message)
            if refusal.kind == "final":
                del self._launches[key]
                self.fail(key, refusal.message)
            else:
                self.log_task_event(event="waiting for a pod", extra=refusal.message, ti_key=key)

    def _check_refused_launches(self) -> None:
        """Forgets refused tasks that are no longer queued, and keeps those that wait for quota from timing out."""
        refused = {key: launch for key, launch in self._launches.items() if launch.refusal}
        if not refused or time.monotonic() < self._refused_check_due:
            return
        self._refused_check_due = time.monotonic() + REFUSED_CHECK_SECONDS
        now = datetime.now(timezone.utc)
        # Resetting the clock after a quarter of the timeout leaves the rest for the pod to start.
        allowance = timedelta(seconds=conf.getfloat("scheduler", "task_queued_timeout") / 4)
        for key, launch in refused.items():
            if not launch.unconfirmed_pod and not self._is_queued(launch):
                del self._launches[key]
                self.running.discard(key)
            elif launch.refusal and launch.refusal.kind == "quota":
                with create_session(scoped=False) as session:
                    session.execute(
                        update(TaskInstance)
                        .where(*self._still_queued_filter(launch), TaskInstance.queued_dttm < now - allowance)
                        .values(queued_dttm=now)
                        .execution_options(synchronize_session=False)
                    )

    def log_task_event(self, *, event: str, extra: str, ti_key: Any) -> None:
        """Writes the entry directly, because Airflow 3.1's scheduler would store it as a row of nulls."""
        with create_session(scoped=False) as session:
            session.add(Log(event=event, task_instance=ti_key, extra=extra))

    def _with_new_token(self, workload: ExecuteTask) -> ExecuteTask:
        """The token that Airflow issues when it queues a task expires after ten minutes, and a wait may be longer."""
        claims = jwt.decode(workload.token, options={"verify_signature": False})
        kept = {name: value for name, value in claims.items() if name not in ("jti", "iat", "nbf", "exp")}
        return workload.model_copy(update={"token": self.jwt_generator.generate(kept)})

    def _change_state(self, results: KubernetesResults, *args: Any, **kwargs: Any) -> None:
        launch = self._launches.get(results.key)
        failed = results.state in (TaskInstanceState.FAILED, INTERRUPTED)
        details: Any = results.failure_details or {}
        # Its sidecars would run for ever, or it would wait for ever, and count against the quota.
        lingers = details.get("pod_status") in ("Pending", "Running")
        self._launcher.reset_quota_backoffs()
        if launch and results.pod_name not in (launch.pod, launch.unconfirmed_pod):
            # A late event of an earlier pod, such as the one before the task deferred, doesn't affect the current one.
            if lingers or (results.state is None and self.kube_config.delete_worker_pods):
                self.kube_scheduler.delete_pod(results.pod_name, results.namespace)
            return
        if launch and failed and self._should_replace_pod(launch, results):
            self.kube_scheduler.delete_pod(results.pod_name, results.namespace)
            message = f"The pod {results.pod_name} ended before the task began, so the task gets another."
            self.log.warning("%s: %s", results.key, message)
            self.log_task_event(event="pod replaced", extra=message, ti_key=results.key)
            launch.replacements += 1
            launch.assign(None)
            return
        if launch and (details.get("exit_code") or 0) > pod_ends.SIGNALLED:
            self._salvage.keep(launch.workload, results.pod_name, results.namespace)
        if lingers:
            self.kube_scheduler.delete_pod(results.pod_name, results.namespace)
        was_running = results.key in self.running
        super()._change_state(results._replace(state=TaskInstanceState.FAILED) if failed else results, *args, **kwargs)
        if failed and was_running:
            self.event_buffer[results.key] = (TaskInstanceState.FAILED, details.get("pod_reason"))
        if results.key not in self.running:
            self._launches.pop(results.key, None)

    def _should_replace_pod(self, launch: Launch, results: KubernetesResults) -> bool:
        """A pod created for the task would fail the same way again, unless it was interrupted or its token expired."""
        token_expired = time.monotonic() - launch.since > self.jwt_generator.valid_for
        worth_retrying = not launch.created_for_task or results.state == INTERRUPTED or token_expired
        return worth_retrying and launch.replacements < MAX_POD_REPLACEMENTS and self._is_queued(launch)

    def _still_queued_filter(self, launch: Launch) -> tuple[Any, ...]:
        """A task that has deferred may be queued again, under the same id, by another scheduler."""
        return (
            TaskInstance.id == str(launch.workload.ti.id),
            TaskInstance.state == TaskInstanceState.QUEUED,
            TaskInstance.queued_by_job_id == self.job_id,
        )

    def _is_queued(self, launch: Launch) -> bool:
        with create_session(scoped=False) as session:
            return session.scalar(select(TaskInstance.id).where(*self._still_queued_filter(launch))) is not None

    def revoke_task(self, *, ti: TaskInstance) -> None:
        self._launches.pop(ti.key, None)
        super().revoke_task(ti=ti)

    def try_adopt_task_instances(self, tis: Sequence[TaskInstance]) -> Sequence[TaskInstance]:
        """
        Also adopts the tasks that had no pod yet, and those that Celery workers finish after a change of executor.

        Airflow would reset them, at the cost of a try. A worker's task reports its own end, or stops its heartbeat.
        """
        for ti in tis:
            if ti.state == TaskInstanceState.QUEUED and ti.dag_version_id and ti.key not in self._launches:
                self._launches[ti.key] = Launch(ExecuteTask.make(ti, generator=self.jwt_generator))
        unadopted = super().try_adopt_task_instances(tis)
        self.running.update(self._launches)
        workers = self._worker_hosts() if unadopted else set()
        on_worker = [ti for ti in unadopted if ti.state == TaskInstanceState.RUNNING and ti.hostname in workers]
        return [ti for ti in unadopted if ti.key not in self._launches and ti not in on_worker]

    def _worker_hosts(self) -> set[str]:
        selector = task_pod.within_cluster(f"{task_pod.COMPONENT_LABEL}=worker")
        client: CoreV1Api = self.kube_client
        workers = client.list_namespaced_pod(self.kube_config.kube_namespace, label_selector=selector).items
        return {host for pod in workers for host in (pod.metadata.name, pod.status.pod_ip)}

    def adopt_launched_task(self, kube_client: CoreV1Api, pod: V1Pod, tis_to_flush_by_key: Any) -> None:
        key = annotations_to_key(pod.metadata.annotations)
        was_orphan = key in tis_to_flush_by_key
        super().adopt_launched_task(kube_client, pod, tis_to_flush_by_key)
        if was_orphan and (launch := self._launches.get(key)):
            if key in self.running:
                launch.assign(pod.metadata.name, created_for_task=False)
            else:
                # The adoption failed. The pod may still run unwatched, so the task must not get a second one.
                del self._launches[key]

    def _list_pods(self, query_kwargs: dict[str, Any]) -> Any:
        return super()._list_pods(task_pod.query_within_cluster(query_kwargs))  # type: ignore[no-untyped-call]

    def get_task_log(self, ti: TaskInstance, try_number: int) -> tuple[list[str], list[str]]:
        # The API server imports the provider only now.
        label_values.install()
        selector = PodGenerator.build_selector_for_k8s_executor_pod(
            dag_id=ti.dag_id, task_id=ti.task_id, run_id=ti.run_id, map_index=ti.map_index, try_number=try_number
        )
        namespace = self._get_pod_namespace(ti)
        try:
            client = get_kube_client()
            pods = client.list_namespaced_pod(namespace, label_selector=task_pod.within_cluster(selector)).items
            if not pods:
                return ["The task's pod is gone."], []
            # A task that was deferred has had several.
            latest = max(pods, key=lambda pod: (pod.status.phase == "Running", pod.metadata.creation_timestamp))
            name = latest.metadata.name
            return [f"Live from pod {name}"], [pod_logs.tail(client, name, namespace)]
        except Exception as error:
            return [f"The pod's log could not be read: {error}"], []
