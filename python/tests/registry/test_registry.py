import json
import re
from dataclasses import replace
from importlib.util import find_spec

import pytest
from paths import PYTHON_ROOT

from plenum_airflow.registry import patches, settings

ROOT = PYTHON_ROOT.parent
PACKAGE = PYTHON_ROOT / "plenum_airflow"


@pytest.mark.parametrize("patch", patches.needed(), ids=lambda patch: patch.module)
def test_each_patch_fits_this_airflow(patch):
    patches.check([patch])
    assert find_spec(f"plenum_airflow.{patch.module}")


@pytest.mark.parametrize(
    ("target", "problem"),
    [
        ("airflow.jobs.gone:perform_heartbeat", "No module named"),
        ("airflow.jobs.job:Job.gone", "has no attribute 'gone'"),
        ("airflow.jobs.job:perform_heartbeat(job, gone)", "to take gone"),
    ],
)
def test_a_target_that_has_changed_is_named(target, problem):
    patch = replace(patches.ALL[0], targets=(target,))
    with pytest.raises(patches.ImageDoesNotFit, match=f"plenum_airflow.{patch.module} needs airflow.jobs.*{problem}"):
        patches.check([patch])


def test_a_version_gets_only_the_patches_that_it_needs():
    old, new = ({patch.module for patch in patches.ALL if patch.is_needed_by(v)} for v in [(3, 1, 8), (3, 3, 2)])
    assert old - new == {"task.final_state", "task.hidden_token"}
    assert new - old == {"bundle.callback_folder"}


def test_no_module_patches_airflow_unlisted():
    modules = {
        ".".join(file.relative_to(PACKAGE).with_suffix("").parts)
        for file in PACKAGE.rglob("*.py")
        if re.search(r"^def install\(", file.read_text(), re.MULTILINE)
    }
    # It only connects to Celery's public signals.
    assert modules - {patch.module for patch in patches.ALL} == {"components.celery_shutdown"}


def test_each_proof_exists():
    cases = {name for file in ROOT.glob("test/conformance/stock/*.json") for name in json.loads(file.read_text())}
    proofs = {entry.proof for entry in (*patches.ALL, *settings.SETTINGS)}
    assert {proof for proof in proofs - cases if not (ROOT / proof).is_file()} == set()
