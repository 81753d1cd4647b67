import pytest

from annualbert.corpus.fulltext import routes
from tests.corpus.sources.archive import Archive


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path)


@pytest.fixture
def extractions(tmp_path, monkeypatch):
    """Call it for the number of papers extracted, by any worker, since the last call."""
    tally = tmp_path / "tally"
    tally.touch()
    extract_paper = routes.extract_paper

    def counted(data, settings):
        with tally.open("a") as stream:
            stream.write(".")
        return extract_paper(data, settings)

    def take():
        count = len(tally.read_text())
        tally.write_text("")
        return count

    monkeypatch.setattr(routes, "extract_paper", counted)
    return take
