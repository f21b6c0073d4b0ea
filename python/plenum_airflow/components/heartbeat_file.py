import os
from pathlib import Path

from airflow.configuration import conf

from plenum_airflow.logs.retention import LogRetention


class HeartbeatFile:
    """
    A file whose age the pod's probes check. Each heartbeat also removes old logs, if that is due.

    Such a probe needs no Airflow start-up, and shows whether the main loop runs, not whether the database is up.
    """

    def __init__(self) -> None:
        self._file = Path(os.environ["PLENUM_HEARTBEAT_FILE"])
        self._log_retention = LogRetention(Path(conf.get("logging", "base_log_folder")))
        self._file.unlink(missing_ok=True)

    def touch(self) -> None:
        self._file.touch()
        self._log_retention.prune_if_due()
