import time

from airflow import settings
from sqlalchemy.exc import OperationalError

TIMEOUT_SECONDS = 600


def wait_for_database() -> None:
    """Blocks until the database accepts connections. Jobs start alongside it, to import Airflow meanwhile."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        try:
            settings.engine.connect().close()
            return
        except OperationalError as error:
            if time.monotonic() > deadline:
                raise SystemExit(f"The database did not answer: {' '.join(str(error.orig).split())}") from None
        time.sleep(0.25)
