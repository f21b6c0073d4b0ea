import subprocess
import sys
from datetime import date, timedelta

import pytest
from airflow.sdk import DAG
from paths import PYTHON_ROOT

from plenum_airflow.operators import TaskOperator
from plenum_airflow.queue.spec import spec_of


def rendered(*, native=False, **arguments):
    with DAG("dag", render_template_as_native_obj=native) as dag:
        operator = TaskOperator(task_id="work", **arguments)
    operator.render_template_fields({"n": 7, "day": date(2026, 3, 1)}, dag.get_template_env())
    return spec_of(operator)


def test_templates_are_rendered_at_any_depth():
    assert rendered(
        kind="kind-{{ n }}",
        data={"days": [{"of": "{{ day }}"}], "script": "job.sh"},
        priority="{{ n }}",
        extensions=(),
        pod_template={"metadata": {"labels": {"n": "{{ n }}"}}},
        task_retries=0,
        task_timeout=timedelta(days=30, seconds=1.5),
        ttl={"failed": timedelta(hours=1)},
    ) == {
        "kind": "kind-7",
        "data": {"days": [{"of": "2026-03-01"}], "script": "job.sh"},
        "priority": 7,
        "extensions": [],
        "podTemplate": {"metadata": {"labels": {"n": "7"}}},
        "retries": 0,
        "timeout": "43200m2s",
        "ttl": {"failed": "60m0s"},
    }


def test_native_rendering_keeps_types_in_data_and_text_in_a_container():
    container = {"image": "i", "args": ["sleep", "5"], "env": [{"name": "N", "value": "{{ n }}"}]}
    assert rendered(native=True, container=container, data={"n": "{{ n }}", "day": "{{ day }}"}) == {
        "container": {"image": "i", "args": ["sleep", "5"], "env": [{"name": "N", "value": "7"}]},
        "data": {"n": 7, "day": "2026-03-01"},
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "work needs a kind, an addon or a container"),
        ({"addon": "a", "container": {"image": "i"}}, "one or the other"),
        ({"kind": "k", "priority": "high"}, "priority must be a whole number, and is 'high'"),
        ({"kind": "k", "data": {"rows": [1, object()]}}, r"data\.rows\[1\] is of type object, which JSON can't hold"),
        ({"kind": "k", "data": {"mean": float("nan")}}, r"data\.mean is nan"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        rendered(**arguments)


def test_a_parse_imports_nothing_for_it():
    script = """
import sys
from airflow.sdk import BaseOperator, Context
before = set(sys.modules)
import plenum_airflow.operators
print(sorted(set(sys.modules) - before))"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=PYTHON_ROOT, text=True)
    assert printed.splitlines()[-1] == "['plenum_airflow', 'plenum_airflow.operators']"
