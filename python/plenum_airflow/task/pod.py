"""The process of a pod that was made for one workload."""

import gc

from plenum_airflow.task import quick_start, sealed_token


def main() -> None:
    gc.disable()
    quick_start.import_airflow()
    from plenum_airflow.task import supervisor

    supervisor.prepare_to_fork()
    supervisor.run(sealed_token.pop_workload())
