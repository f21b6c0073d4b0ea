"""An upgrade's first Job. It changes nothing, and the old version serves meanwhile."""

from plenum_airflow.trial import version


def main() -> None:
    version.check()
    from plenum_airflow.trial import dag_imports, fit

    fit.check()
    dag_imports.check()
