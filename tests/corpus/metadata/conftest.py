import pytest

from annualbert.config.table import Table
from annualbert.corpus.metadata import read_metadata


@pytest.fixture
def read(tmp_path):
    """Read text or bytes from a file whose name says nothing of its format."""

    def read_content(content, **table):
        path = tmp_path / "dump"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_metadata(path, Table(**table)))

    return read_content
