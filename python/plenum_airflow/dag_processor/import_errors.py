"""Whatever a DAG file does, the worst that comes of it is an import error for that file."""

import logging
import signal
from collections.abc import Callable
from typing import Any

from airflow.dag_processing import collection, manager
from airflow.dag_processing.manager import DagFileInfo, DagFileStat
from airflow.dag_processing.manager import DagFileProcessorManager as Manager
from airflow.dag_processing.processor import DagFileProcessorProcess as Parser
from airflow.sdk import timezone
from airflow.utils.session import create_session
from sqlalchemy.exc import OperationalError

from plenum_airflow import exits
from plenum_airflow.dag_processor import memory_guard

log = logging.getLogger(__name__)

# Why this process killed a parser, by its pid.
_killed: dict[int, str] = {}


def record(bundle: str, path: str, message: str) -> None:
    log.error("%s of the source %s: %s", path, bundle, message)
    with create_session() as session:
        # PostgreSQL's text holds no NUL, and no half of a surrogate pair.
        text = message.replace("\0", "\\0").encode(errors="backslashreplace").decode()
        collection._update_import_errors({(bundle, path)}, bundle, {(bundle, path): text}, session)


def install() -> None:
    _survive_failed_writes()
    _survive_failed_starts()
    _survive_failed_requests()
    Manager._collect_results = _reporting_deaths(Manager._collect_results, _how_it_ended)  # type: ignore[method-assign]
    Manager._kill_timed_out_processors = _reporting_deaths(  # type: ignore[method-assign]
        Manager._kill_timed_out_processors, lambda _: "took longer than dag_processor.dag_file_processor_timeout"
    )
    memory_guard.start()


def _survive_failed_writes() -> None:
    write = collection.update_dag_parsing_results_in_db

    def write_or_record(*, session: Any, files_parsed: set[tuple[str, str]], **options: Any) -> None:
        # The results of other files must outlast a rollback.
        session.commit()
        try:
            write(session=session, files_parsed=files_parsed, **options)
            session.commit()
        except OperationalError:
            raise
        except Exception as error:
            session.rollback()
            for bundle, path in files_parsed:
                record(bundle, path, f"Airflow could not store this file's DAGs. {type(error).__name__}: {error}")

    manager.update_dag_parsing_results_in_db = write_or_record  # type: ignore[assignment, attr-defined]


class _NotStarted(Exception):
    pass


def _survive_failed_starts() -> None:
    start: Callable[[Manager], None] = Manager._start_new_processes
    create = Manager._create_process

    def create_or_record(self: Manager, dag_file: DagFileInfo) -> Parser:
        try:
            parser = create(self, dag_file)
        except (Exception, SystemExit) as error:
            record(dag_file.bundle_name, str(dag_file.rel_path), f"Airflow could not begin to parse it: {error!r}")
            self._file_stats[dag_file] = DagFileStat(import_errors=1, last_finish_time=timezone.utcnow())
            raise _NotStarted from error
        memory_guard.watch(parser.pid)
        return parser

    def start_the_rest(self: Manager) -> None:
        try:
            start(self)
        except _NotStarted:
            return

    Manager._create_process = create_or_record  # type: ignore[method-assign]
    Manager._start_new_processes = start_the_rest  # type: ignore[method-assign]


def _survive_failed_requests() -> None:
    handle = Parser._handle_request

    def handle_or_kill(self: Parser, *args: Any, **options: Any) -> None:
        try:
            handle(self, *args, **options)
        except Exception as error:
            # The file gets the API's own refusals as exceptions.
            if hasattr(error, "response"):
                raise
            _killed[self.pid] = f"made a request that Airflow could not answer ({error!r})"
            self._process.send_signal(signal.SIGKILL)

    Parser._handle_request = handle_or_kill  # type: ignore[method-assign]


def _how_it_ended(parser: Parser) -> str:
    return _killed.get(parser.pid) or memory_guard.verdict_on(parser.pid) or exits.describe(parser._exit_code or 0)


def _reporting_deaths(step: Callable[[Manager], None], describe: Callable[[Parser], str]) -> Any:
    """Airflow only counts a parse that ends with no result, and shows nothing."""

    def step_and_record(self: Manager) -> None:
        before = dict(self._processors)
        step(self)
        for file in before.keys() - self._processors.keys():
            parser = before[file]
            if parser.parsing_result is None and not parser.had_callbacks:
                record(file.bundle_name, str(file.rel_path), f"The process that imports it {describe(parser)}.")
            _killed.pop(parser.pid, None)

    return step_and_record
