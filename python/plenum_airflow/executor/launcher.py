"""Finds each queued task a pod: a warm one if it can, else a new one, for as long as that takes."""

import json
import logging
import os
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from datetime import datetime, timezone

from airflow.executors.workloads import ExecuteTask
from airflow.providers.cncf.kubernetes.kubernetes_helper_functions import create_unique_id
from kubernetes.client import ApiException, CoreV1Api
from urllib3.exceptions import HTTPError

from plenum_airflow.executor.refusal import Backoff, Refusal
from plenum_airflow.executor.task_template import TaskTemplate, is_custom
from plenum_airflow.task.task_pod import Manifest
from plenum_airflow.warm.pool import API_SECONDS, STARTING_SECONDS, WarmPool

log = logging.getLogger(__name__)

QUOTA_EVENT_SECONDS = 30
_ANY_POD = "any pod"


@dataclass
class Launch:
    """One task's way to a pod."""

    workload: ExecuteTask
    pod: str | None = None
    # False of a warm pod, and of one that another scheduler has left.
    made_for_it: bool = True
    # When it began to wait for a pod, or got one.
    since: float = field(default_factory=time.monotonic)
    # How many of its pods have ended before it began.
    false_starts: int = 0
    # The name in a create that may have gone through. Repeating it can't make a second pod.
    unconfirmed: str | None = None
    refusal: Refusal | None = None

    def give(self, pod: str | None, *, made_for_it: bool = True) -> None:
        self.pod, self.made_for_it, self.since = pod, made_for_it, time.monotonic()
        self.unconfirmed = self.refusal = None


class Launcher:
    def __init__(
        self,
        client: CoreV1Api,
        *,
        namespace: str,
        scheduler_id: str,
        batch_size: int,
        with_new_token: Callable[[ExecuteTask], ExecuteTask],
    ) -> None:
        self._client = client
        self._namespace = namespace
        self._scheduler_id = scheduler_id
        self._batch_size = batch_size
        self._with_new_token = with_new_token
        self._pool = WarmPool(client, namespace)
        # Pods of the template are all alike, so one refusal answers for all. A custom pod has a backoff of its own.
        self._backoffs: dict[Hashable, Backoff] = {}
        self._quota_event_due = 0.0

    def launch(self, waiting: list[Launch]) -> None:
        """Gives each launch a pod or a refusal, or leaves it for the next call."""
        template = self._look_around()
        if not template:
            return
        # Handovers come first: they take milliseconds, and building a pod takes tens.
        cold = [launch for launch in waiting if not self._warm(launch, template)]
        budget = self._batch_size
        for launch in cold:
            if backoff := self._backing_off(_shape(launch)):
                launch.refusal = backoff.refusal
            elif budget > 0:
                budget -= 1
                self._create(launch, template)
        shapes = {_shape(launch) for launch in cold if not launch.pod}
        self._backoffs = {shape: backoff for shape, backoff in self._backoffs.items() if shape in shapes}

    def expect_room(self) -> None:
        """A pod has ended, so a quota is worth asking again."""
        self._backoffs = {shape: each for shape, each in self._backoffs.items() if each.refusal.kind != "quota"}

    def _backing_off(self, shape: Hashable) -> Backoff | None:
        backoff = self._backoffs.get(shape)
        return backoff if backoff and time.monotonic() < backoff.until else None

    def _look_around(self) -> TaskTemplate | None:
        if self._backing_off(_ANY_POD):
            return None
        try:
            # From the API, because a mounted ConfigMap lags by up to a minute.
            response = self._client.read_namespaced_config_map(
                os.environ["PLENUM_TASK_TEMPLATE"],
                self._namespace,
                _preload_content=False,
                _request_timeout=API_SECONDS,
            )
            template = TaskTemplate(json.loads(response.data)["data"], self._namespace, self._scheduler_id)
            if template.pool:
                self._pool.survey(template.pool["revision"])
            return template
        except (ApiException, HTTPError) as error:
            refusal = Refusal.of(error)
            log.warning("Tasks wait, because their template or the warm pods can't be read: %s", refusal.message)
            self._backoffs[_ANY_POD] = Backoff.after(refusal, self._backoffs.get(_ANY_POD))
            return None

    def _warm(self, launch: Launch, template: TaskTemplate) -> bool:
        """Whether the launch has a warm pod now, or is about to."""
        if launch.false_starts or launch.unconfirmed or self._pool.is_exhausted():
            return False
        try:
            claim = template.claim(launch.workload)
        except Exception:
            # Building its own pod will fail too, and say why.
            return False
        if claim is None:
            return False
        if pod := self._pool.hand_over(self._with_new_token(launch.workload).model_dump_json(), claim):
            log.info("Handed %s to the warm pod %s", launch.workload.ti.key, pod)
            launch.give(pod, made_for_it=False)
            return True
        return time.monotonic() < launch.since + STARTING_SECONDS and self._pool.reserve_starting_pod()

    def _create(self, launch: Launch, template: TaskTemplate) -> None:
        ti = launch.workload.ti
        name = launch.unconfirmed or create_unique_id(ti.dag_id, ti.task_id)
        try:
            pod = template.new_pod(self._with_new_token(launch.workload), name)
        except Exception as error:
            launch.refusal = Refusal("final", f"Its pod could not be built: {error.__cause__ or error!r}")
            return
        refusal = self._post(pod, is_repeat=launch.unconfirmed is not None)
        if not refusal:
            log.info("Created the pod %s for %s", pod["metadata"]["name"], ti.key)
            self._backoffs.pop(_shape(launch), None)
            launch.give(pod["metadata"]["name"])
            return
        launch.refusal = refusal
        launch.unconfirmed = name if refusal.kind == "passing" else None
        if refusal.kind != "final":
            self._backoffs[_shape(launch)] = Backoff.after(refusal, self._backoffs.get(_shape(launch)))
        if refusal.kind == "quota":
            self._announce_full_quota(pod, refusal)

    def _post(self, pod: Manifest, *, is_repeat: bool) -> Refusal | None:
        name, namespace = pod["metadata"]["name"], pod["metadata"]["namespace"]
        try:
            # A quota is asked before a name is, so a repeat could be refused for the room that it holds itself.
            if not (is_repeat and self._exists(name, namespace)):
                self._client.create_namespaced_pod(
                    namespace, pod, _preload_content=False, _request_timeout=API_SECONDS
                ).drain_conn()
        except (ApiException, HTTPError) as error:
            return Refusal.of(error)
        return None

    def _exists(self, name: str, namespace: str) -> bool:
        query = {"field_selector": f"metadata.name={name}", "_request_timeout": API_SECONDS}
        return bool(self._client.list_namespaced_pod(namespace, **query).items)

    def _announce_full_quota(self, pod: Manifest, refusal: Refusal) -> None:
        """The Event that Kubernetes' own controllers record in this case. Warm pods give way when they see one."""
        if time.monotonic() < self._quota_event_due:
            return
        self._quota_event_due = time.monotonic() + QUOTA_EVENT_SECONDS
        cluster = os.environ["PLENUM_CLUSTER"]
        now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        owner = {"apiVersion": "plenum.dev/v1alpha1", "kind": "AirflowCluster", "name": cluster}
        uid = next((each["uid"] for each in pod["metadata"].get("ownerReferences", [])), None)
        event = {
            "metadata": {"generateName": f"{cluster}."},
            "involvedObject": {**owner, "namespace": self._namespace, "uid": uid},
            "type": "Warning",
            "reason": "FailedCreate",
            "message": f"A task waits for room: {refusal.message}",
            "source": {"component": "airflow-scheduler"},
            "firstTimestamp": now,
            "lastTimestamp": now,
        }
        try:
            self._client.create_namespaced_event(self._namespace, event, _request_timeout=API_SECONDS)
        except (ApiException, HTTPError) as error:
            log.warning("The full quota could not be announced: %s", Refusal.of(error).message)


def _shape(launch: Launch) -> Hashable:
    return launch.workload.ti.key if is_custom(launch.workload) else None
