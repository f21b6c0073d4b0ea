"""Checks that the image has the Airflow of spec.version. Another would migrate the database without a backup."""

import os
from importlib.metadata import version

from plenum_airflow.registry.entry import version_of


class WrongVersion(Exception):
    pass


def check() -> None:
    installed, wanted = version("apache-airflow-core"), os.environ["PLENUM_AIRFLOW_VERSION"]
    if version_of(installed) != version_of(wanted):
        raise WrongVersion(
            f"The image holds Airflow {installed}, not {wanted}. Make spec.version and spec.image agree."
        )
