import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from annualbert.corpus.sources.inventory import find_sources
from annualbert.corpus.sources.names import paper_id
from tests.corpus.sources.archive import Archive, manifest, month, tar_bytes


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("0704.0001", "0704.0001"),
        ("0704.0010.gz", "0704.0010"),
        ("arXiv-1804.01571v2.tar.gz", "1804.01571"),
        ("1804.01571.tar", "1804.01571"),
        ("1407.7587v1 (1).PDF", "1407.7587"),
        ("solv-int9901001v2.tex", "solv-int/9901001"),
        ("quant-ph/0112019.gz", "quant-ph/0112019"),
        ("math/0112019.pdf", "math/0112019"),
        ("physics9801008.xhtml", "physics/9801008"),
        ("0704.0001.pdf.part", None),
        ("0704.0001.txt", None),
        ("downloads/0112019.gz", None),
    ],
)
def test_a_paper_is_known_by_the_name_it_was_downloaded_under(name, expected):
    paper = paper_id(Path("papers", name))
    assert (paper and paper.id) == expected


def test_every_file_is_a_source_or_is_named_as_ignored(archive):
    for name in [
        "src/arXiv_src_0801_001.tar",
        "pdf/deep/arXiv_pdf_0801_001.tar",
        "excerpt.tar",
        "0801.0001.tar",
        "arXiv_src_manifest.xml.gz",
        "arXiv_src_0802_001.tar.part",
        "._arXiv_src_0801_001.tar",
    ]:
        archive.put(name, b"")
    sources = archive.sources
    assert [tar.name for tar in sources.tars] == [
        "arXiv_pdf_0801_001",
        "arXiv_src_0801_001",
        "excerpt",
    ]
    assert [(file.name, file.year) for file in sources.loose] == [("0801.0001.tar", 2008)]
    assert [path.name for path in sources.manifests] == ["arXiv_src_manifest.xml.gz"]
    assert "2 file(s)" in sources.ignored_note()
    assert "arXiv_src_0802_001.tar.part" in sources.ignored_note()


def test_links_are_followed_and_nothing_is_listed_twice(archive, tmp_path):
    tar = archive.put("a.tar", b"")
    (tmp_path / "disk").mkdir()
    (tmp_path / "disk/b.tar").touch()
    (archive.folder / "disk").symlink_to(tmp_path / "disk")
    (archive.folder / "loop").symlink_to(archive.folder)
    (archive.folder / "gone.tar").symlink_to(tmp_path / "nowhere")
    sources = find_sources([archive.folder, tar, archive.folder, tmp_path / "deleted"])
    assert [tar.name for tar in sources.tars] == ["a", "b"]
    assert sources.ignored == [archive.folder / "gone.tar"]
    assert sources.absent == [tmp_path / "deleted"]


def test_batches_hold_about_batch_gb_and_every_file_once(tmp_path):
    archive = Archive(tmp_path, batch_gb=1000e-9)
    sizes = [400, 400, 400, 2500, 100, 100]
    paths = [archive.put(f"{n}.tar", bytes(size)) for n, size in enumerate(sizes)]
    batches = archive.pending()
    assert [batch.bytes for batch in batches] == [800, 400, 2500, 200]
    assert [path for batch in batches for path in batch.paths] == list(map(str, paths))
    assert not archive.text_dir.exists()


def test_the_state_follows_the_text_and_the_manifest_and_not_the_tars(archive):
    states = [archive.state()]
    for word in ["quark", "gluon"]:
        tar = archive.put("arXiv_src_0801_001.tar", month("0801", word))
        archive.update()
        states.append(archive.state())
    for more in [{}, {"arXiv_src_0802_001.tar": tar_bytes({})}]:
        archive.put("arXiv_src_manifest.xml", manifest({tar.name: tar.read_bytes(), **more}))
        states.append(archive.state())
        archive.missing()
    assert len(set(states)) == 5

    tar.touch()
    archive.put("copy.tar", tar.read_bytes())
    archive.update()
    assert archive.state() == states[-1]
    shutil.rmtree(archive.folder)
    assert archive.state() == states[-1]


def test_building_the_dag_loads_no_heavy_library():
    code = "import sys, annualbert.corpus.sources.inventory; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "filelock" in loaded.split()
    assert not {"pyarrow", "pymupdf", "nltk", "numpy", "torch", "spacy"} & set(loaded.split())
