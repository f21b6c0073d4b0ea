import os
import subprocess
import sys

from paths import PYTHON_ROOT

PLUGIN = """
import os
from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin

WORD = {word}

class Listener:
    @hookimpl
    def on_starting(self, component):
        print("heard", WORD)

class Plugin(AirflowPlugin):
    name = WORD
    listeners = [Listener()]
"""

SCRIPT = """
import os
from plenum_airflow import compat
from plenum_airflow.launched_pods import pod_operator
pod_operator.install()
compat.forget_plugins_if_any_failed()

os.environ["ONLY_IN_A_TASK"] = "late"
manager = compat.task_listeners().get_listener_manager()
assert manager.pm.is_registered(pod_operator)
manager.hook.on_starting(component=None)
"""


def test_a_plugin_that_loads_only_in_a_task_is_heard_and_no_other_twice(tmp_path):
    (tmp_path / "early.py").write_text(PLUGIN.format(word='"early"'))
    (tmp_path / "late.py").write_text(PLUGIN.format(word='os.environ["ONLY_IN_A_TASK"]'))
    env = {**os.environ, "AIRFLOW__CORE__PLUGINS_FOLDER": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=PYTHON_ROOT, env=env, capture_output=True, text=True)
    heard = sorted(line for line in done.stdout.splitlines() if line.startswith("heard "))
    assert heard == ["heard early", "heard late"], done.stderr
