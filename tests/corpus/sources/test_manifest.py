import gzip
import shutil

import pytest

from annualbert.errors import UserError
from tests.corpus.sources.archive import manifest, month, tar_bytes

OLD, FIRST, SECOND = "arXiv_src_9912_001.tar", "arXiv_src_0801_001.tar", "arXiv_src_0801_002.tar"
TARS = {
    OLD: tar_bytes({}),
    FIRST: tar_bytes(month("0801", "quark", "gluon")),
    SECOND: tar_bytes(month("0801", "muon", first=3)),
}
MANIFEST = "arXiv_src_manifest.xml"


@pytest.mark.parametrize(
    "saved",
    [
        bytes,
        gzip.compress,
        lambda xml: b"\xef\xbb\xbf" + xml.replace(b"\n", b"\r\n"),
        lambda xml: b"\n\n" + xml,
        lambda xml: xml.decode().encode("utf-16"),
    ],
)
def test_missing_tars_are_listed_by_year_even_after_the_folder_is_deleted(archive, saved):
    archive.put(MANIFEST, saved(manifest(TARS)))
    archive.put(FIRST, TARS[FIRST])
    archive.update()
    shutil.rmtree(archive.folder)
    assert archive.missing() == {1999: [OLD], 2008: [SECOND]}
    archive.put("renamed.tar", TARS[SECOND])
    archive.update()
    assert archive.missing() == {1999: [OLD]}


def test_a_new_manifest_replaces_the_kept_copy(archive):
    archive.put(MANIFEST, manifest(TARS))
    archive.missing()
    archive.put(MANIFEST, manifest({OLD: TARS[OLD]}))
    archive.missing()
    shutil.rmtree(archive.folder)
    assert archive.missing() == {1999: [OLD]}


def test_a_tar_that_disagrees_with_the_manifest_is_refused_and_the_rest_kept(archive):
    archive.put(MANIFEST, manifest(TARS))
    archive.put(FIRST, month("0801", "quark"))
    archive.put(SECOND, TARS[SECOND])
    with pytest.raises(UserError, match=f"{FIRST} is truncated or altered.*{MANIFEST}"):
        archive.update()
    assert archive.missing()[2008] == [FIRST]


@pytest.mark.parametrize(
    ("words", "missing"), [(["quark"], {2008: [FIRST]}), (["quark", "reissued"], {})]
)
def test_a_later_manifest_finds_a_short_tar_and_accepts_a_reissued_one(archive, words, missing):
    archive.put(FIRST, month("0801", *words))
    archive.update()
    archive.put(MANIFEST, manifest({FIRST: TARS[FIRST]}))
    assert archive.missing() == missing


def test_the_pdf_manifest_counts_only_once_a_pdf_tar_is_used(archive):
    pdfs = {name.replace("src", "pdf"): tar_bytes({}, 0) + name[-5].encode() for name in TARS}
    pdfs["arXiv_pdf_0801_001.tar"] = tar_bytes({"0801/0801.0001.pdf": b"%PDF-"})
    archive.put("arXiv_pdf_manifest.xml", manifest(pdfs))
    archive.put(FIRST, TARS[FIRST])
    archive.update()
    assert archive.missing() == {}
    archive.put("arXiv_pdf_0801_001.tar", pdfs["arXiv_pdf_0801_001.tar"])
    archive.update()
    assert archive.missing()[2008] == ["arXiv_pdf_0801_002.tar"]


@pytest.mark.parametrize(
    "content",
    [b"", manifest(TARS)[:-30], gzip.compress(manifest(TARS))[:-30], b"<Error>Denied</Error>"],
    ids=["empty", "cut", "cut gzip", "error page"],
)
def test_an_unreadable_manifest_is_named_and_leaves_the_kept_copy(archive, content):
    archive.put(MANIFEST, manifest(TARS))
    before = archive.missing()
    path = archive.put(MANIFEST, content)
    with pytest.raises(UserError, match=f"{MANIFEST} cannot be read"):
        archive.missing()
    path.unlink()
    assert archive.missing() == before
