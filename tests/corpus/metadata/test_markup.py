import json

import pytest

from annualbert.config.table import Table
from annualbert.corpus.metadata import read_metadata


@pytest.mark.parametrize(
    ("given", "read"),
    [
        (
            '<jats:title>Abstract</jats:title><jats:p id="a">One ends.</jats:p><jats:p>'
            "<jats:italic>Two</jats:italic> has p &lt; 1.</jats:p>",
            "One ends. Two has p < 1.",
        ),
        ("CO<sub>2</sub> in <I>E. coli</I> at x<y and z>1.", "CO2 in E. coli at x<y and z>1."),
        ("We show a<b>c and <p> &amp; more.", "We show a<b>c and <p> &amp; more."),
    ],
    ids=["jats", "html", "no markup"],
)
def test_a_publishers_tags_do_not_become_words(tmp_path, given, read):
    path = tmp_path / "works.json"
    path.write_text(json.dumps({"doi": "10.1/a", "year": 2014, "title": given, "abstract": given}))
    [record] = read_metadata(path, Table())
    assert (record.title, record.abstract) == (read, read)
