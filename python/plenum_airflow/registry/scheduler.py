from plenum_airflow.registry.entry import CELERY, KUBERNETES, Patch

_SCHEDULER = "airflow.jobs.scheduler_job_runner:SchedulerJobRunner"
_PROVIDER = "airflow.providers.cncf.kubernetes"
_EXECUTOR = f"{_PROVIDER}.executors.kubernetes_executor:KubernetesExecutor"
_WATCHER = f"{_PROVIDER}.executors.kubernetes_executor_utils:KubernetesJobWatcher"

PATCHES = (
    # First, because the modules of the others import the function that it replaces.
    Patch(
        module="components.heartbeats",
        roles=("scheduler", "dag-processor", "triggerer"),
        targets=("airflow.jobs.job:perform_heartbeat",),
        why="Airflow's own probes need the database, so its outage would restart everything",
        proof="test/full-e2e/faults.test.ts",
    ),
    Patch(
        module="wake_up.sleep",
        roles=("scheduler",),
        targets=(
            f"{_SCHEDULER}._do_scheduling(session)",
            f"{_SCHEDULER}._process_executor_events(executor, session)",
            "airflow.jobs.scheduler_job_runner:time.sleep",
            "airflow.models:DagRun.DEFAULT_DAGRUNS_TO_EXAMINE",
        ),
        why="The scheduler would sleep through most of each step of a run",
        proof="test/full-shared/wake-up.test.ts",
    ),
    Patch(
        module="wake_up.commits",
        roles=("scheduler", "api-server", "triggerer"),
        targets=("airflow.settings:engine",),
        why="The same",
        proof="test/full-shared/wake-up.test.ts",
    ),
    Patch(
        module="scheduler.executor_events",
        roles=("scheduler",),
        targets=(f"{_SCHEDULER}._process_executor_events(executor, session)",),
        why="A late event fails a task that has been rescheduled, and a death's cause is buried",
        proof="python/tests/scheduler/test_executor_events.py",
    ),
    Patch(
        module="scheduler.lost_heartbeats",
        roles=("scheduler",),
        targets=(f"{_SCHEDULER}._purge_task_instances_without_heartbeats(session)",),
        why="A lost task's callback would run twice",
        proof="vanished",
    ),
    Patch(
        module="scheduler.celery_causes",
        roles=("scheduler",),
        only_with=CELERY,
        targets=("airflow.providers.celery.executors.celery_executor:CeleryExecutor.update_task_state(key, info)",),
        why="A failure on a worker would have no cause",
        proof="killed_with_supervisor",
    ),
    Patch(
        module="executor",
        installs=False,
        roles=("scheduler",),
        only_with=KUBERNETES,
        targets=(
            f"{_EXECUTOR}.execute_async(key, command)",
            f"{_EXECUTOR}.queue_workload(workload, session)",
            f"{_EXECUTOR}._change_state(results)",
            f"{_EXECUTOR}._list_pods(query_kwargs)",
            f"{_EXECUTOR}.adopt_launched_task(pod, tis_to_flush_by_key)",
            f"{_PROVIDER}.pod_generator:PodGenerator.construct_pod(pod_override_object, base_worker_pod)",
        ),
        why="Warm and reused pods, queues, Plenum's wiring, waiting for quota, callbacks, and only this cluster's pods",
        proof="pod_override",
    ),
    Patch(
        module="executor.pod_watcher",
        installs=False,
        roles=("scheduler",),
        only_with=KUBERNETES,
        targets=(f"{_WATCHER}._pod_events(query_kwargs)", f"{_WATCHER}.process_status(status, event)"),
        why="A sidecar would keep its pod, and the task's slot, for ever",
        proof="sidecar",
    ),
    Patch(
        module="workarounds.label_values",
        roles=("scheduler",),
        only_with=KUBERNETES,
        targets=(f"{_PROVIDER}.pod_generator:make_safe_label_value(string)",),
        why="An id with no Latin letter would get no pod",
        proof="other_scripts",
    ),
)
