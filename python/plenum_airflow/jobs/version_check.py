"""Stops an image from migrating a database to a version that nobody asked for, with no backup."""

import os
import re
from importlib.metadata import version


class WrongVersion(Exception):
    pass


def main() -> None:
    held, wanted = version("apache-airflow-core"), os.environ["PLENUM_AIRFLOW_VERSION"]
    if _numbers(held) != _numbers(wanted):
        raise WrongVersion(f"The image holds Airflow {held}, not {wanted}. Make spec.version and spec.image agree.")


def _numbers(release: str) -> list[str]:
    return re.findall(r"\d+", release)[:3]
