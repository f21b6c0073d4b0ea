"""Tells the operator how many warm pods each queue is about to need, in an annotation of the scheduler's own pod."""

import json
import logging
import math
import os
import time
from collections import Counter

from airflow.utils.session import create_session
from kubernetes.client import CoreV1Api

from plenum_airflow.executor.launcher import Launch, Launcher
from plenum_airflow.executor.task_template import is_custom
from plenum_airflow.warm import forecast
from plenum_airflow.warm.forecast import Coming
from plenum_airflow.warm.pool import API_TIMEOUT_SECONDS
from plenum_airflow.warm.upcoming_runs import UpcomingRuns

ANNOTATION = "plenum.dev/forecast"
BUSY_SECONDS = 1
# Half of the horizon, so that a cron time is seen early enough.
IDLE_SECONDS = forecast.HORIZON_SECONDS / 2
# Of the scheduler's time, however many tasks there are.
MAX_SHARE = 0.05

log = logging.getLogger(__name__)


class Forecaster:
    def __init__(self, client: CoreV1Api, launcher: Launcher) -> None:
        self._client = client
        self._launcher = launcher
        self._runs = UpcomingRuns()
        self._published: dict[str, int] | None = None
        self._began = self._due = self._rested = 0.0

    def expect_change(self) -> None:
        self._due = min(self._due, self._began + BUSY_SECONDS)

    def update(self, waiting: list[Launch], *, has_claimed: bool) -> None:
        """After a claim it must come at once, or the operator would start a pod for a task that has one."""
        if time.monotonic() < (self._rested if has_claimed else max(self._due, self._rested)):
            return
        self._began, cpu_before = time.monotonic(), time.thread_time()
        self._due = self._began + IDLE_SECONDS
        try:
            with create_session(scoped=False) as session:
                runs = list(self._runs.read(session))
            if runs or waiting:
                self.expect_change()
            coming = [each for run in runs for each in forecast.coming(*run)]
            coming += [Coming(each.workload.ti.queue, True) for each in waiting if not is_custom(each.workload)]
            self._publish(self._pods_for(coming) if coming else {})
        except Exception as error:
            log.warning("The warm pool has no forecast: %s", getattr(error, "reason", error))
        self._rested = self._began + (time.thread_time() - cpu_before) / MAX_SHARE

    def _pods_for(self, coming: list[Coming]) -> dict[str, int]:
        default = self._launcher.template()
        templates = {queue: default.of_queue(queue) for queue in {each.queue for each in coming}}
        tasks = Counter(templates[each.queue].queue for each in coming)
        parallel = Counter(templates[each.queue].queue for each in coming if each.is_parallel)
        pods = {}
        for template in templates.values():
            if not (pool := template.pool):
                continue
            count = tasks[template.queue]
            if reuse := pool.get("reuse"):
                unplaced = parallel[template.queue] - self._launcher.fleet.free_slots(pool["revision"], reuse)
                count = math.ceil(unplaced / reuse["concurrency"])
            if count > 0:
                pods[template.queue] = min(count, pool["max"])
        return pods

    def _publish(self, pods: dict[str, int]) -> None:
        if pods == self._published:
            return
        self._published = None
        self._client.patch_namespaced_pod(
            os.environ["PLENUM_POD_NAME"],
            os.environ["PLENUM_POD_NAMESPACE"],
            {"metadata": {"annotations": {ANNOTATION: json.dumps(pods) if pods else None}}},
            _preload_content=False,
            _request_timeout=API_TIMEOUT_SECONDS,
        ).drain_conn()
        self._published = pods
