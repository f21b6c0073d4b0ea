from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from uuid import uuid4

from sqlalchemy import text

from plenum_airflow.jobs import schema_record
from plenum_airflow.usage import log_line, store, summary
from plenum_airflow.usage.protocol import Report, Usage

MI = 2**20
BOUNDS = {"memory_request": 384 * MI, "memory_limit": 2048 * MI, "cpu_request": 0.1}


def add(ti, stint="only", *, cpu=1.0, seconds=2.0, memory=100, **rest):
    sizes = {"task_memory": memory * MI, "container_memory": (memory + 150) * MI}
    return store.add(ti.id, Report(stint, Usage(**BOUNDS | sizes | rest, cpu_seconds=cpu, seconds=seconds)))


def top(dags=("sales", "other"), order="cpu", limit=10):
    return summary.read(dags, since=datetime.now(timezone.utc) - timedelta(days=7), order=order, limit=limit)


def test_stints_add_up_though_reports_repeat_and_come_late(database):
    ti = database.new_try()
    add(ti, "first", cpu=1, seconds=2)
    add(ti, "second", cpu=4, seconds=5, memory=50, is_final=True, succeeded=True)
    add(ti, "first", cpu=2, seconds=3, memory=300, is_final=True)
    add(ti, "second", cpu=4, seconds=5, memory=50, is_final=True, succeeded=True)
    total = add(ti, "second", cpu=3, seconds=4, memory=50)
    assert total.succeeded
    assert log_line.describe(total) == (
        "Usage over this try's 2 starts: peak memory 300Mi, 450Mi with Airflow's own (request 384Mi, limit 2Gi); "
        "CPU time 6.00 s in 8.00 s (request 100m, limit none)."
    )


def test_a_try_has_one_row_of_bounded_size_whatever_it_sends_at_once(database):
    ti = database.new_try()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: add(ti, uuid4().hex), range(100)))
    ((stints, cpu, size),) = database.sql("SELECT stints, cpu_seconds, length(recent_stints) FROM plenum.usage")
    assert (stints, cpu) == (100, 100)
    assert size < 200


def test_a_writer_that_waited_finds_the_schema_that_another_made(database):
    with database.sessions.begin() as late:
        assert late.scalar(text("SELECT to_regclass('plenum.usage')")) is None
        with database.sessions.begin() as early:
            schema_record.lock_schema(early)
        schema_record.lock_schema(late)
        late.execute(text("CREATE TABLE plenum.late ()"))
    assert database.sql("SELECT count(*) FROM plenum.late") == [(0,)]


def test_a_report_finds_a_try_that_has_moved_to_the_history(database):
    first = database.new_try()
    second = database.retry(first)
    add(first, cpu=7)
    assert (store.read(second, 1).cpu_seconds, store.read(second, 2)) == (7, None)


def test_a_container_that_was_killed_peaked_at_its_limit(database):
    reported, silent = database.new_try(), database.new_try()
    add(reported, memory=900)
    for ti in (reported, silent):
        store.note_oom_kill(ti, Usage(**BOUNDS))
    assert "before the kill: peak memory 1898Mi, 2048Mi with" in log_line.describe(store.read(reported, 1))
    assert log_line.describe(store.read(silent, 1)).endswith(
        "unknown, 2048Mi with Airflow's own (request 384Mi, limit 2Gi); CPU time unknown (request 100m, limit none). "
        "It ran out of memory."
    )


def test_old_usage_goes_with_the_history(database):
    add(database.new_try("old"))
    database.sql("UPDATE plenum.usage SET started_at = now() - interval '8 days'")
    add(database.new_try("new"))
    assert [each["task"] for each in top()["tasks"]] == ["new"]
    store.remove_before(datetime.now(timezone.utc) - timedelta(days=7))
    assert database.sql("SELECT task_id FROM plenum.usage") == [("new",)]


def test_dags_and_tasks_are_ranked_and_counted(database):
    assert top()["tasks"] == []
    add(database.new_try("busy"), cpu=3600, seconds=7200)
    add(database.new_try("busy"), cpu=3600, seconds=7200, memory_request=512 * MI)
    add(database.new_try("large"), cpu=1800, memory=1000, out_of_memory=True)
    add(database.new_try("quick", "other"))
    by_cpu = top(limit=1)
    assert (by_cpu["dagCount"], by_cpu["taskCount"]) == (2, 3)
    sizes = {"taskMemory": 1000 * MI, "containerMemory": 1150 * MI}
    assert by_cpu["dags"] == [{"dag": "sales", "tries": 3, "outOfMemory": 1, "coreHours": 2.5, **sizes}]
    (busy,) = by_cpu["tasks"]
    assert (busy["task"], busy["cores"], busy["memoryRequest"], busy["suggested"]) == ("busy", 0.5, 512 * MI, None)
    assert top(order="memory")["tasks"][0]["task"] == "large"
    assert [each["task"] for each in top(dags=["other"])["tasks"]] == ["quick"]


def test_requests_are_suggested_from_successes_and_never_below_an_oom_kill(database):
    for memory in (200, 250, 300):
        add(database.new_try("long"), cpu=82, seconds=100, memory=memory, succeeded=True)
        add(database.new_try("short"), cpu=0.3, seconds=0.3, memory=10, succeeded=True)
        add(database.new_try("shared"), container_memory=None, is_shared=True, succeeded=True)
    add(database.new_try("short"), memory=362, out_of_memory=True)
    assert {each["task"]: each["suggested"] for each in top()["tasks"]} == {
        "long": {"cpu": "850m", "memory": "544Mi"},
        "short": {"cpu": "50m", "memory": "608Mi"},
        "shared": None,
    }
