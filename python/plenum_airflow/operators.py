"""Operators for DAG authors. Each parse imports this module, so what only a running task needs is imported lazily."""

from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any, ClassVar

from airflow.sdk import BaseOperator, Context

if TYPE_CHECKING:
    from plenum_airflow.queue.task_run import TaskRun


class TaskOperator(BaseOperator):
    """
    Runs a Task on the namespace's queue, holds no worker while that waits or runs, and returns its result.

    The arguments are the fields of a Task's spec, written as in a manifest, and all are templated. A retry takes over
    a Task that is still going. Clearing the task instance, or ending it in any way, cancels the Task.

    :param kind: The TaskKind, which gives defaults and chooses the addon.
    :param addon: The Addon to run, instead of selecting one.
    :param container: A Kubernetes container to run instead of an addon.
    :param extensions: The Extensions to run, instead of selecting them.
    :param subject: The Subject that it works on.
    :param data: Input for the addon, merged over the kind's.
    :param priority: Higher runs first. The kind's if absent.
    :param policy: How it shares the namespace: `isolated`, `preemptEnabled`, `preemptExempt` and `onEviction`.
    :param pod_template: Merged over the pod as a strategic merge patch. The main container is `main`.
    :param task_retries: How often the queue runs it again after a failure, within one of Airflow's tries.
    :param task_timeout: The longest that an attempt may run. Unlike `execution_timeout`, waiting doesn't count.
    :param ttl: How long the Task and its files are kept, by the state that it ends in.
    """

    template_fields: Sequence[str] = (
        "kind",
        "addon",
        "container",
        "extensions",
        "subject",
        "data",
        "priority",
        "policy",
        "pod_template",
        "task_retries",
        "task_timeout",
        "ttl",
    )
    template_fields_renderers: ClassVar[dict[str, str]] = dict.fromkeys(("container", "data", "pod_template"), "json")
    ui_color = "#d6ecf3"

    def __init__(
        self,
        *,
        kind: str | None = None,
        addon: str | None = None,
        container: dict[str, Any] | None = None,
        extensions: Sequence[str] | None = None,
        subject: str | None = None,
        data: dict[str, Any] | None = None,
        priority: int | str | None = None,
        policy: dict[str, Any] | None = None,
        pod_template: dict[str, Any] | None = None,
        task_retries: int | str | None = None,
        task_timeout: timedelta | str | None = None,
        ttl: dict[str, timedelta | str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if kind is None and addon is None and container is None:
            raise ValueError(f"The task {self.task_id} needs a kind, an addon or a container, to say what to run.")
        if addon is not None and container is not None:
            raise ValueError(f"The task {self.task_id} has an addon and a container. Give one or the other.")
        self.kind = kind
        self.addon = addon
        self.container = container
        self.extensions = extensions
        self.subject = subject
        self.data = data
        self.priority = priority
        self.policy = policy
        self.pod_template = pod_template
        self.task_retries = task_retries
        self.task_timeout = task_timeout
        self.ttl = ttl

    # There is no on_kill(): Airflow calls that for an eviction too, and the Task must outlive one.
    def execute(self, context: Context) -> None:
        self._run(context).submit_and_defer()

    def execute_complete(self, context: Context, event: dict[str, Any]) -> dict[str, Any] | None:
        return self._run(context).complete(event["name"], event["shown"])

    def _run(self, context: Context) -> "TaskRun":
        from plenum_airflow.queue.task_run import TaskRun

        return TaskRun(self, context["ti"])
