import pytest
from airflow import __version__

from plenum_airflow.trial import version


def test_an_image_migrates_only_to_the_version_that_the_spec_names(monkeypatch):
    monkeypatch.setenv("PLENUM_AIRFLOW_VERSION", f"{__version__}+corp2")
    version.check()
    monkeypatch.setenv("PLENUM_AIRFLOW_VERSION", "3.0.1")
    with pytest.raises(version.WrongVersion, match=f"holds Airflow {__version__}, not 3.0.1"):
        version.check()
