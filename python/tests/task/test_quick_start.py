import subprocess
import sys

from paths import PYTHON_ROOT

SCRIPT = """
import sys, jsonschema, yaml
before = yaml.safe_load, jsonschema.Draft7Validator.validate
from plenum_airflow.task import quick_start
quick_start.import_airflow()
assert (yaml.safe_load, jsonschema.Draft7Validator.validate) == before
assert "libcst" not in sys.modules

from airflow.sdk.definitions._internal.decorators import remove_task_decorator
print(remove_task_decorator("@task.virtualenv(a=1)\\n@mine\\ndef f(): pass", "@task.virtualenv"))
"""


def test_nothing_stays_changed_and_a_task_for_another_python_still_loses_its_decorator():
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=PYTHON_ROOT, capture_output=True, text=True)
    assert done.stdout.endswith("@mine\ndef f(): pass\n"), done.stderr
    assert "virtualenv" not in done.stdout
