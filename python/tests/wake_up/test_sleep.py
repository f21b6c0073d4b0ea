"""A sleep of an hour returns only if it is woken."""

import math
import socket

import pytest

from plenum_airflow.wake_up import signals, sleep

HOUR = 3600


@pytest.fixture
def inbox(monkeypatch):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as inbox:
        inbox.bind(("127.0.0.1", 0))
        monkeypatch.setattr(signals, "PORT", inbox.getsockname()[1])
        yield inbox


def test_signals_during_a_pass_end_the_next_sleep_and_count_as_one(inbox, monkeypatch):
    woken = []
    monkeypatch.setattr(sleep, "listeners", [lambda: woken.append(True)])
    alarm = sleep.Alarm(inbox, lambda: (math.inf, 1))
    alarm.begin_pass()
    for _ in range(50):
        signals.wake()
    alarm.sleep(HOUR)
    alarm.begin_pass()
    alarm.begin_pass()
    assert woken == [True]


def test_a_name_reaches_its_schedulers(inbox):
    signals.Schedulers("localhost").wake()
    inbox.settimeout(60)
    assert inbox.recv(1) == b""


def test_the_calendar_ends_a_sleep_and_is_not_read_while_nothing_happens(inbox):
    answers = [0.05, math.inf]
    alarm = sleep.Alarm(inbox, lambda: (answers.pop(0), 1))
    alarm.begin_pass()
    alarm.sleep(HOUR)
    for _ in range(3):
        alarm.begin_pass()
        alarm.sleep(0)
    assert answers == []


def test_a_signal_gets_as_many_passes_as_look_at_all_runs(inbox):
    alarm = sleep.Alarm(inbox, lambda: (math.inf, 3))
    signals.wake()
    for _ in range(2):
        alarm.begin_pass()
        alarm.sleep(HOUR)
    assert alarm._passes_since_signal == 2
