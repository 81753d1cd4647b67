import pytest
from hypothesis import given
from hypothesis import strategies as st

from annualbert.corpus.identifiers import parse_id, restore_id


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0704.0001", ("0704.0001", 2007, 4, 0)),
        (" arXiv:1501.00001v12 ", ("1501.00001", 2015, 1, 12)),
        ("https://arxiv.org/pdf/2202.12139v1.pdf", ("2202.12139", 2022, 2, 1)),
        ("10.48550/arXiv.2202.12139", ("2202.12139", 2022, 2, 0)),
        ("oai:arXiv.org:quant-ph/0112019", ("quant-ph/0112019", 2001, 12, 0)),
        ("math/0112019", ("math/0112019", 2001, 12, 0)),
        ("solv-int/9901001v2", ("solv-int/9901001", 1999, 1, 2)),
        ("math.GT/0309136", ("math/0309136", 2003, 9, 0)),
        ("hep-lat9107001", ("hep-lat/9107001", 1991, 7, 0)),
    ],
)
def test_an_id_gives_its_year_however_it_is_written(text, expected):
    assert parse_id(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("", "9201001", "US9201001", "CS9201001", "10.1103/1203.4567", "PMC0704001"),
        *("0703.0001", "0713.0001", "1501.0001", "1412.00001", "hep-th/0704001", "vol/9901001"),
    ],
)
def test_other_numbers_are_not_taken_for_arxiv_ids(text):
    assert parse_id(text) is None


@given(st.integers(8, 40), st.integers(1, 12), st.integers(1, 9999))
def test_an_id_kept_as_a_number_gets_its_zeros_back(year, month, number):
    name = f"{year:02}{month:02}.{number:0{5 if year >= 15 else 4}}"
    assert restore_id(str(float(name))).id == name


@pytest.mark.parametrize("number", ["704", "704.0", "704.0010375977", "713.001"])
def test_a_number_that_was_no_id_is_not_restored(number):
    assert restore_id(number) is None
