import io
import json
import tracemalloc

from plenum_airflow.api_server import log_reading
from plenum_airflow.logs.lines import MAX_LINE_CHARACTERS, lines_of


def line(second, event):
    return json.dumps({"timestamp": f"2026-01-01T00:00:{second:02}Z", "event": event})


def as_json(*sources):
    return log_reading._as_json(log_reading._interleave(*sources), "next")


def test_sources_are_merged_by_time_and_a_line_that_both_have_comes_once():
    task = io.StringIO(f"plain\nplain\n{line(1, 'défer')}\n{line(3, 'resume')}")
    answer = json.loads("".join(as_json(log_reading._lines_in(task), iter([line(2, "trigger"), line(3, "resume")]))))
    assert [each["event"] for each in answer["content"]] == ["plain", "plain", "défer", "trigger", "resume"]
    assert answer["continuation_token"] == "next"


def test_a_line_without_end_comes_in_pieces_and_nothing_is_lost():
    pieces = list(lines_of(["x" * 2**18] * 20))
    assert (max(map(len, pieces)), sum(map(len, pieces))) == (MAX_LINE_CHARACTERS, 20 * 2**18)


def test_the_answer_is_never_held_whole():
    tracemalloc.start()
    size = sum(map(len, as_json(line(1, f"{number} {'row ' * 2000}") for number in range(5000))))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size > 10 * peak
