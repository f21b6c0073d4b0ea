from plenum_airflow.registry.entry import RUNS_TASKS, Patch

_MANAGER = "airflow.dag_processing.manager:DagFileProcessorManager"
_PARSER = "airflow.dag_processing.processor:DagFileProcessorProcess"

PATCHES = (
    Patch(
        module="bundle",
        installs=False,
        roles=("dag-processor", *RUNS_TASKS),
        targets=("airflow.dag_processing.bundles.base:BaseDagBundle(name, version)",),
        why="DAGs come from the DAG server's snapshots",
        proof="commit_in_mid_run",
    ),
    Patch(
        module="bundle.dags_folder",
        roles=("dag-processor", *RUNS_TASKS),
        targets=("airflow.dag_processing.dagbag|airflow.models.dagbag:BundleDagBag(bundle_path)",),
        why="`core.dags_folder` and `$AIRFLOW_HOME/dags` would be empty, and `include` could not be imported",
        proof="dags_folder",
    ),
    Patch(
        module="workarounds.segfaults",
        roles=("dag-processor", *RUNS_TASKS),
        targets=("airflow.dag_processing.dagbag|airflow.models.dagbag:BundleDagBag",),
        why="A task or a DAG file with a segmentation fault would spin for ever",
        proof="segfault",
    ),
    Patch(
        module="bundle.callback_folder",
        roles=RUNS_TASKS,
        targets=("airflow.sdk.execution_time.callback_supervisor:execute_callback(bundle_path)",),
        why="The same, for a deadline's callback",
        proof="sync_deadline",
        since=(3, 3),
    ),
    Patch(
        module="dag_processor.import_errors",
        roles=("dag-processor",),
        targets=(
            "airflow.dag_processing.manager:update_dag_parsing_results_in_db(session, files_parsed)",
            "airflow.dag_processing.collection:_update_import_errors(files_parsed, bundle_name, import_errors)",
            f"{_MANAGER}._collect_results",
            f"{_MANAGER}._kill_timed_out_processors",
            f"{_MANAGER}._create_process(dag_file)",
            f"{_PARSER}._handle_request",
        ),
        why="One file could stop the DAG processor, or fail with no import error",
        proof="asset_name",
    ),
    Patch(
        module="dag_processor.discovery",
        roles=("dag-processor",),
        targets=(f"{_MANAGER}._find_files_in_bundle(bundle)", f"{_MANAGER}._refresh_dag_bundles(known_files)"),
        why="A link to a folder would stop the DAG processor",
        proof="linked_folder",
    ),
    Patch(
        module="dag_processor.refresh",
        roles=("dag-processor",),
        targets=(f"{_MANAGER}._force_refresh_bundles", f"{_MANAGER}._add_files_to_queue(files, mode)"),
        why="A commit would wait for up to five minutes",
        proof="commit_in_mid_run",
    ),
    Patch(
        module="dag_processor.callbacks",
        roles=("dag-processor",),
        targets=(
            f"{_MANAGER}.handle_removed_files(known_files)",
            f"{_MANAGER}._start_new_processes",
            f"{_MANAGER}._exit_gracefully(signum, frame)",
            f"{_MANAGER}._callback_to_execute",
            f"{_MANAGER}._add_callback_to_queue(request)",
            f"{_MANAGER}._add_files_to_queue(files, mode)",
            f"{_MANAGER}._parallelism",
            f"{_MANAGER}.max_callbacks_per_loop",
            f"{_PARSER}.had_callbacks",
        ),
        why="A refresh, a slow neighbour, a restart or a kill would drop callbacks and mails",
        proof="callbacks_and_commits",
    ),
    Patch(
        module="dag_processor.callback_backlog",
        installs=False,
        roles=("dag-processor",),
        targets=("airflow.models.db_callback_request:DbCallbackRequest.get_callback_request",),
        why="Callbacks that wait in the processor's memory would go with it",
        proof="callbacks_and_kill",
    ),
    Patch(
        module="dag_processor.executor_names",
        roles=("dag-processor", "task"),
        targets=("airflow.dag_processing.dagbag|airflow.models.dagbag:_validate_executor_fields(dag)",),
        why="A task could not name the KubernetesExecutor by its class path",
        proof="named_executor",
    ),
)
