"""Checks that the image has the Airflow of spec.version. Another would migrate the database without a backup."""

import os
import re
from importlib.metadata import version


class WrongVersion(Exception):
    pass


def main() -> None:
    installed, wanted = version("apache-airflow-core"), os.environ["PLENUM_AIRFLOW_VERSION"]
    if _numbers(installed) != _numbers(wanted):
        raise WrongVersion(
            f"The image holds Airflow {installed}, not {wanted}. Make spec.version and spec.image agree."
        )


def _numbers(release: str) -> list[str]:
    return re.findall(r"\d+", release)[:3]
