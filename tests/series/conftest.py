import pytest

from tests.series.toy import own_series


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    return own_series(tmp_path_factory.mktemp("own") / "results")
