import pytest

from plenum_airflow.logs.expiry import belongs_to_history

RUNS = {("sales", "scheduled__2026-03-02T09:00:00+00:00"), ("sales", "by/hand")}


@pytest.mark.parametrize(
    ("key", "kept"),
    [
        ("dag_id=sales/run_id=scheduled__2026-03-02T09:00:00+00:00/task_id=load/attempt=1.log", True),
        ("dag_id=sales/run_id=by/hand/task_id=load/map_index=2/attempt=1.log.trigger.7.log", True),
        ("dag_id=sales/run_id=gone/task_id=load/attempt=1.log", False),
        ("dag_id=other/run_id=by/hand/task_id=load/attempt=1.log", False),
        ("sales/load/1.log", False),
    ],
)
def test_a_log_stays_while_its_run_does(key, kept):
    assert belongs_to_history(key, lambda *run: run in RUNS) is kept
