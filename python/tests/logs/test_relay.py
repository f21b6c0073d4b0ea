import json
import os
import signal
import subprocess
import sys
import time

import pytest
from paths import PYTHON_ROOT

from plenum_airflow.logs.relay import MAX_LINE_BYTES
from plenum_airflow.logs.rotating_files import FILES_KEPT, RotatingFiles

PRELUDE = """
import os, signal, subprocess, sys, time, pathlib
from plenum_airflow.logs import relay
relay.start(pathlib.Path(sys.argv[1]), {"pod": "p"}, flush_seconds=float(sys.argv[2]))
"""


def start(folder, code, flush_seconds=0):
    command = [sys.executable, "-c", PRELUDE + code, folder, str(flush_seconds)]
    return subprocess.Popen(command, cwd=PYTHON_ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def run(folder, code, **options):
    with start(folder, code, **options) as relay:
        stdout, stderr = relay.communicate(timeout=60)
    return relay.returncode, stdout, stderr


def shipped(folder):
    lines = b"".join(file.read_bytes() for file in sorted(folder.iterdir())).splitlines()
    return [json.loads(line, parse_constant=pytest.fail) for line in lines]


def test_the_console_gets_the_same_bytes_and_the_shipper_gets_json(tmp_path):
    printed = b'{"event":"structured","level":"warning","rows":3,"pod":"forged"}\ncaf\xc3\xa9 \xff\n\n[1]\nno newline'
    assert run(tmp_path, f"os.write(1, {printed!r})") == (0, printed, b"")
    lines = shipped(tmp_path)
    assert [line["event"] for line in lines] == ["structured", "café \ufffd", "[1]", "no newline"]
    assert lines[0] | {"timestamp": ""} == {
        "timestamp": "",
        "level": "warning",
        "event": "structured",
        "logger": "stdout",
        "rows": 3,
        "pod": "p",
    }


@pytest.mark.parametrize("value", ["NaN", "1e999", '"\\ud800"', "[" * 20_000, "9" * 5000], ids=lambda text: text[:8])
def test_a_value_that_strict_parsers_refuse_still_makes_a_valid_line(tmp_path, value):
    line = f'{{"event":"odd","value":{value}}}'
    assert run(tmp_path, f"print({line!r})")[0] == 0
    [record] = shipped(tmp_path)
    assert "odd" in record["event"]


def test_an_endless_line_is_shipped_in_pieces(tmp_path):
    run(tmp_path, f"print('x' * {MAX_LINE_BYTES * 2})")
    sizes = [len(line["event"]) for line in shipped(tmp_path)]
    assert len(sizes) > 1
    assert sum(sizes) == MAX_LINE_BYTES * 2


@pytest.mark.parametrize(
    ("ending", "code", "last"),
    [
        ("raise KeyError('why')", 1, ("error", "KeyError: 'why'")),
        ("os._exit(143)", 143, ("info", "last line")),
        ("os.kill(os.getpid(), signal.SIGKILL)", 137, ("info", "last line")),
    ],
)
def test_a_crash_keeps_its_exit_code_and_its_last_output(tmp_path, ending, code, last):
    assert run(tmp_path, f"print('last line', flush=True); {ending}")[0] == code
    assert last in [(line["level"], line["event"]) for line in shipped(tmp_path)]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR2])
def test_a_signal_is_forwarded(tmp_path, number):
    code = f"signal.signal({number:d}, lambda *_: sys.exit(7)); print('ready', flush=True); time.sleep(60)"
    with start(tmp_path, code) as relay:
        relay.stdout.readline()
        relay.send_signal(number)
        assert relay.wait(timeout=30) == 7


def test_a_process_left_behind_keeps_nothing_alive(tmp_path):
    code, stdout, _ = run(tmp_path, "print(subprocess.Popen(['sleep', '120']).pid)")
    os.kill(int(stdout), signal.SIGKILL)
    assert code == 0


def test_the_container_outlives_its_last_line_by_the_flush_time(tmp_path):
    _, stdout, _ = run(tmp_path, "print(time.time())", flush_seconds=0.5)
    assert time.time() - float(stdout) >= 0.5


def test_a_container_that_printed_nothing_ends_at_once(tmp_path):
    assert run(tmp_path, "", flush_seconds=600)[0] == 0


def test_a_folder_that_takes_no_writes_is_reported_once_and_stops_nothing(tmp_path):
    code, stdout, stderr = run(tmp_path / "missing", "for n in range(50_000): print(n)")
    assert (code, len(stdout.splitlines())) == (0, 50_000)
    assert stderr.count(b"Lines for the log shipper are being lost") == 1


def test_only_the_newest_files_are_kept_and_the_shippers_own_are_left_alone(tmp_path):
    (tmp_path / "checkpoints.json").touch()
    files = RotatingFiles(tmp_path, file_bytes=6)
    for number in range(100):
        files.append(b"%02d\n" % number)
    kept = sorted(tmp_path.glob("*.jsonl"))
    assert len(kept) == FILES_KEPT
    assert [int(line) for file in kept for line in file.read_text().split()] == list(range(80, 100))
    assert (tmp_path / "checkpoints.json").exists()


def test_a_restarted_container_begins_a_new_file(tmp_path):
    RotatingFiles(tmp_path).append(b"first\n")
    RotatingFiles(tmp_path).append(b"second\n")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "00000001.jsonl": "first\n",
        "00000002.jsonl": "second\n",
    }
