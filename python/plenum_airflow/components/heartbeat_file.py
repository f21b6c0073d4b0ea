import os
from pathlib import Path

from airflow.configuration import conf

from plenum_airflow.logs.retention import OldLogs


class Pulse:
    """
    A file whose age the probes read.

    That costs no Airflow start-up, and shows whether the main loop turns rather than whether the database is up.
    """

    def __init__(self) -> None:
        self._file = Path(os.environ["PLENUM_PULSE_FILE"])
        self._old_logs = OldLogs(Path(conf.get("logging", "base_log_folder")))
        self._file.unlink(missing_ok=True)

    def beat(self) -> None:
        self._file.touch()
        self._old_logs.prune_if_due()
