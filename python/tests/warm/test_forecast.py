from itertools import pairwise

import pytest

from plenum_airflow.warm.forecast import Instance, Outline, Step, coming


def chain(count, seconds=None, queue="default"):
    names = [str(number) for number in range(count)]
    upstream = {"0": frozenset()} | {child: frozenset([parent]) for parent, child in pairwise(names)}
    return Outline({name: Step(queue, upstream[name], seconds) for name in names}, 16)


def fan_out(count, parent_seconds=None):
    children = {str(number): Step("default", frozenset(["parent"])) for number in range(count)}
    return Outline({"parent": Step("default", frozenset(), parent_seconds), **children}, 16)


def run_of(outline, **instances):
    return {task: [instances.get(task, instances.get(f"t{task}", Instance()))] for task in outline.steps}


def counts(outline, run, starts_in=0):
    found = list(coming(outline, run, starts_in))
    return len(found), sum(each.is_parallel for each in found)


def test_all_of_a_quick_chain_is_coming_but_one_task_at_a_time():
    outline = chain(12, seconds=0.3)
    assert counts(outline, run_of(outline, t0=Instance("running"))) == (11, 1)


def test_a_chain_with_no_history_goes_by_its_running_task():
    outline = chain(12)
    assert counts(outline, run_of(outline, t0=Instance("running", elapsed=15))) == (2, 1)
    assert counts(outline, run_of(outline, t0=Instance("running", elapsed=90))) == (1, 1)


@pytest.mark.parametrize(
    ("parent", "usual", "expected"),
    [
        (Instance("running", elapsed=100), None, 8),
        (Instance("running", elapsed=100), 3600, 0),
        (Instance("running", elapsed=3590), 3600, 8),
        (Instance("running", elapsed=7200), 3600, 0),
        (Instance("deferred"), 1, 0),
        (Instance("up_for_retry"), 1, 0),
    ],
)
def test_children_are_coming_when_their_parent_is_about_to_end(parent, usual, expected):
    outline = fan_out(8, usual)
    assert counts(outline, run_of(outline, parent=parent))[0] == expected


def test_no_more_run_at_once_than_the_dag_allows():
    outline = fan_out(40)
    assert counts(outline, run_of(outline, parent=Instance("success"))) == (40, 16)


def test_a_run_that_is_held_up_needs_no_pod():
    outline = chain(1)
    assert counts(outline, {"0": [Instance("scheduled", unchanged=5)]}) == (1, 1)
    assert counts(outline, {"0": [Instance("scheduled", unchanged=120)]}) == (0, 0)


def test_a_cron_run_counts_from_its_time():
    assert counts(chain(12, seconds=4), {}, starts_in=10) == (3, 1)


def test_each_mapped_instance_counts_and_a_task_with_no_pod_does_not():
    outline = Outline({"empty": Step(None, frozenset()), "mapped": Step("heavy", frozenset(["empty"]))}, 16)
    found = list(coming(outline, {"empty": [Instance()], "mapped": [Instance()] * 3}))
    assert [(each.queue, each.is_parallel) for each in found] == [("heavy", True)] * 3
