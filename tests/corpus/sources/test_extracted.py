import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annualbert.config.schema import Fulltext
from annualbert.corpus.fulltext import routes
from annualbert.corpus.sources import rows
from annualbert.corpus.sources.extracted import preference
from annualbert.corpus.sources.text_files import ExtractedPaper
from annualbert.errors import UserError
from tests.corpus.sources.archive import Archive, body, eprint, month

PAPERS = month("0801", "quark", "gluon", "muon") | month("0901", "pion", "kaon")


@settings(max_examples=8)
@given(
    order=st.permutations(list(PAPERS)),
    homes=st.lists(st.sampled_from(["a.tar", "b.tar", "loose"]), min_size=5, max_size=5),
)
def test_a_years_digest_does_not_depend_on_how_it_was_packed(tmp_path_factory, order, homes):
    plain, split = (Archive(tmp_path_factory.mktemp("split"), batch_gb=1e-9) for _ in range(2))
    plain.put("all.tar", PAPERS)
    members = {}
    for name, home in zip(order, homes, strict=True):
        if home == "loose":
            split.put(name, PAPERS[name])
        else:
            members.setdefault(home, {})[name] = PAPERS[name]
    for tar, content in members.items():
        split.put(tar, content)
    plain.update()
    split.update(workers=2)
    assert split.extracted.years() == [2008, 2009]
    for year in (2008, 2009):
        assert split.extracted.digest(year) == plain.extracted.digest(year)
        assert split.texts(year) == plain.texts(year)


def test_an_edit_changes_the_digest_of_its_year_alone(archive):
    digests = []
    for members in [PAPERS, PAPERS | month("0901", "boson")]:
        archive.put("all.tar", members)
        archive.update()
        digests.append([archive.extracted.digest(year) for year in (2008, 2009)])
    assert [old == new for old, new in zip(*digests, strict=True)] == [True, False]


def test_a_pack_of_many_row_groups_is_read_whole(archive, monkeypatch):
    monkeypatch.setattr(rows, "_GROUP_CHARACTERS", 1)
    archive.put("all.tar", PAPERS)
    archive.update()
    assert [text for _, text in archive.texts(2009)] == [body("pion"), body("kaon")]


def test_switching_route_without_the_tars_is_refused_and_switching_back_is_free(
    archive, monkeypatch, extractions
):
    monkeypatch.setattr(routes, "require_latexml", lambda: None)
    monkeypatch.setattr(routes, "latexml_paragraphs", lambda eprint, seconds: body("slow"))
    deleted = archive.put("arXiv_src_0801_001.tar", month("0801", "quark"))
    archive.put("arXiv_src_0901_001.tar", month("0901", "pion"))
    archive.put("1001.0001.gz", eprint("kaon"))
    archive.update()
    fast = archive.state()
    deleted.unlink()
    (archive.folder / "1001.0001.gz").unlink()

    archive.settings = Fulltext(route="latexml")
    archive.update()
    assert archive.extracted.years() == [2008, 2009, 2010]
    assert archive.texts(2009) == [("0901.0001", body("slow"))]
    with pytest.raises(UserError, match=r"2008 would be shorter.*arXiv_src_0801_001\.tar"):
        archive.extracted.papers(2008)
    with pytest.raises(UserError, match=r"1001\.0001\.gz"):
        archive.extracted.digest(2010)

    extractions()
    archive.settings = Fulltext()
    archive.update()
    assert (extractions(), archive.state()) == (0, fast)
    assert archive.texts(2008) == [("0801.0001", body("quark"))]


def test_deleting_a_pack_extracts_its_tar_again(archive, extractions):
    archive.put("a.tar", month("0801", "quark"))
    archive.put("b.tar", month("0802", "gluon", "muon"))
    archive.update()
    extractions()
    shutil.rmtree(archive.text_dir / "fast/tars/b")
    archive.update()
    assert extractions() == 2


def test_lost_or_damaged_text_is_an_error_and_comes_back_with_its_tar(archive):
    archive.put("a.tar", month("0801", "quark"))
    archive.update()
    [text] = archive.text_dir.rglob("*.parquet")
    text.write_bytes(text.read_bytes()[:-20])
    with pytest.raises(UserError, match="missing or damaged"):
        archive.texts(2008)
    text.unlink()
    with pytest.raises(UserError, match="missing or damaged"):
        archive.texts(2008)
    archive.update()
    assert archive.texts(2008) == [("0801.0001", body("quark"))]


def test_text_kept_by_a_later_release_is_refused(archive):
    archive.put("a.tar", month("0801", "quark"))
    archive.update()
    [index] = archive.text_dir.rglob("index.json")
    index.write_text(json.dumps(json.loads(index.read_text()) | {"format": 2}))
    with pytest.raises(UserError, match="Upgrade annualbert"):
        archive.pending()


def test_latex_beats_html_beats_pdf_beats_nothing_whatever_their_length():
    ranked = [
        ExtractedPaper("x", None, [], "encrypted", None),
        ExtractedPaper("x", None, [], "withdrawn", None),
        ExtractedPaper("x", "pdf", body("a") * 3, None, None),
        ExtractedPaper("x", "html", body("a") * 2, None, None),
        ExtractedPaper("x", "latex", body("a"), None, 2012),
    ]
    assert sorted(ranked, key=preference, reverse=True) == ranked[::-1]


versions = st.builds(
    ExtractedPaper,
    st.just("x"),
    st.sampled_from([None, "pdf", "latex"]),
    st.lists(st.sampled_from(["a", "b"]), max_size=2),
    st.sampled_from([None, "withdrawn", "encrypted"]),
    st.sampled_from([None, 2008, 2012]),
)


@given(versions, versions)
def test_only_equal_texts_tie(first, second):
    assert (preference(first) == preference(second)) == (first == second)
