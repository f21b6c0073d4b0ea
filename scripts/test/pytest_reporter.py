"""A pytest plugin that sends the runner each file's result. results.ts has the format."""

import json
import os
import time
from collections import defaultdict
from collections.abc import Generator

import pytest

RESULTS_DESCRIPTOR = 3

# By file. A test has a report for each of its setup, call and teardown.
reports: defaultdict[str, list[pytest.TestReport]] = defaultdict(list)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    reports[report.fspath].append(report)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> Generator[None, object, object]:
    outcome = yield
    if nextitem is None or nextitem.path != item.path:
        send(os.path.relpath(item.path, item.config.invocation_params.dir), reports[item.nodeid.split("::")[0]])
    return outcome


def send(path: str, own: list[pytest.TestReport]) -> None:
    failures = {report.nodeid: f"{report.nodeid}: {cause_of(report)}" for report in own if not report.passed}
    result = {
        "suite": os.environ["PLENUM_TEST_SUITE"],
        "path": path,
        "passed": len({report.nodeid for report in own} - failures.keys()),
        "failures": list(failures.values()),
        "seconds": sum(report.duration for report in own),
        "endedAt": time.time() * 1000,
    }
    with open(RESULTS_DESCRIPTOR, "w", closefd=False) as results:
        print(json.dumps(result), file=results)


def cause_of(report: pytest.TestReport) -> str:
    if report.skipped:
        return "It was skipped."
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message) if crash else report.longreprtext
