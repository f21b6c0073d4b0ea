import pytest
import slapd


@pytest.fixture(scope="module")
def openldap(tmp_path_factory):
    with slapd.running(tmp_path_factory.mktemp("slapd")) as running:
        yield running
