import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annualbert.corpus.sources.tars import list_papers
from annualbert.errors import UserError
from tests.corpus.sources.archive import month, tar_bytes

MEMBERS = month("0801", "quark", "gluon", "muon")
WHOLE = tar_bytes(MEMBERS)
END = 3 * 1024  # each member is a header and one block


def test_papers_are_read_in_place(archive):
    papers = list_papers(archive.put("a.tar", WHOLE))
    assert {f"0801/{paper.name}": paper.read() for paper in papers} == MEMBERS


@given(st.integers(0, END + 1023) | st.sampled_from(range(0, END + 1024, 512)))
def test_a_tar_cut_anywhere_before_its_end_mark_is_refused(archive, length):
    with pytest.raises(UserError, match=r"cut\.tar is truncated"):
        list_papers(archive.put("cut.tar", WHOLE[:length]))


@pytest.mark.parametrize(
    "content",
    [
        WHOLE[:1024] + bytes(100_000),
        WHOLE[:1024] + bytes(1024) + WHOLE[2048:],
        WHOLE[:1030] + b"x" + WHOLE[1031:],
        WHOLE + WHOLE,
        gzip.compress(WHOLE),
        b"<Error><Code>AccessDenied</Code></Error>",
    ],
    ids=["reserved and half filled", "a hole", "a bad header", "two joined", "gzip", "error page"],
)
def test_a_tar_that_would_be_read_only_in_part_is_refused(archive, content):
    with pytest.raises(UserError, match=r"bad\.tar is truncated or is not a plain tar"):
        list_papers(archive.put("bad.tar", content))


def test_a_tar_of_other_things_is_refused_with_a_cure(archive):
    with pytest.raises(UserError, match="name it by its id"):
        list_papers(archive.put("thesis.tar", {"main.tex": b"text"}))


@pytest.mark.parametrize(
    ("member", "mtime", "revised"),
    [
        ("0801/0801.0001.gz", 1_300_000_000, 2011),
        ("./0801/0801.0001.gz", 1_300_000_000, 2011),
        ("0801/0801.0001.pdf", 1_300_000_000, None),
        ("downloads/0801.0001.gz", 1_300_000_000, None),
        ("0801/0801.0001.gz", 1, None),
        ("0801/0801.0001.gz", 2**60, None),
    ],
)
def test_only_an_eprint_packed_as_arxiv_does_is_dated(archive, member, mtime, revised):
    [paper] = list_papers(archive.put("a.tar", tar_bytes({member: b"x"}, mtime)))
    assert paper.revised == revised
