"""A file that ends inside a record is refused, by the readers and by a look at its end."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from annualbert.analyses.evaluation.links.citations.reading import read_citations
from annualbert.cli.check.findings import Verdict
from annualbert.cli.check.summary import check_project
from annualbert.config.schema import Corpus
from annualbert.config.table import Table
from annualbert.corpus.intake import Intake
from annualbert.corpus.metadata import ends
from annualbert.corpus.metadata.containers import zstd
from annualbert.errors import UserError
from tests.corpus.sources.archive import tar_bytes
from tests.workflow.project import Project

PAPERS = [
    {"id": f"0801.{n:04}", "title": f"Title {n}", "abstract": f"We bound, café,\nthe\nsum {n}."}
    for n in range(1, 41)
]


def row(cells, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerow(cells)
    return text.getvalue().removesuffix("\r\n")


def table(separator):
    rows = [row(paper.values(), separator) for paper in PAPERS]
    return row(PAPERS[0], separator) + "\n", rows, "\n", "\n"


def each(template):
    return [template.format(**paper) for paper in PAPERS]


OAI = (
    "<record><header><identifier>{id}</identifier><datestamp>2015-01-02</datestamp></header>"
    "<metadata><arXiv><title>{title}</title><abstract>{abstract}</abstract></arXiv></metadata>"
    "</record>"
)
ATOM = "<entry><id>{id}</id><title>{title}</title><summary>{abstract}</summary></entry>"
WOS = "PT J\nTI {title}\nAB We bound the sum.\nPY 2008\nUT WOS:{id}\nER"
KDD = "Paper: {id}\nTitle: {title}\n\\\\\n  {abstract}\n\\\\"
RIS = "TY  - JOUR\nTI  - {title}\nPY  - 2008\nAB  - {abstract}\nER  -"
BIBTEX = "@article{{{id},\n title = {{{title}}},\n year = 2008,\n abstract = {{{abstract}}}\n}}"
MEDLINE = (
    "PMID- {id}\nOWN - NLM\nDP  - 2008\nTI  - {title}\nAB  - We bound it.\nSO  - Mud 2008;1:2."
)
PUBMED = (
    "<PubmedArticle><MedlineCitation><PMID>{id}</PMID><Article><PubDate><Year>2008</Year></PubDate>"
    "<ArticleTitle>{title}</ArticleTitle></Article></MedlineCitation></PubmedArticle>"
)
LINES = list(map(json.dumps, PAPERS))
# What comes before the records, the records, what lies between two, and what follows.
PLAIN = {
    "lines": ("", LINES, "\n", "\n"),
    "array": ("[\n", LINES, ",\n", "\n]\n"),
    "csv": table(","),
    "tsv": table("\t"),
    "oai": ("<OAI-PMH><ListRecords>\n", each(OAI), "\n", "\n</ListRecords></OAI-PMH>\n"),
    "atom": ("<feed>\n", each(ATOM), "\n", "\n</feed>\n"),
    "wos": ("FN Web of Science\nVR 1.0\n", each(WOS), "\n\n", "\n\nEF\n"),
    "kdd": ("\\\\\n", each(KDD), "\n-----\n\\\\\n", "\n"),
    "ris": ("", each(RIS), "\n\n", "\n"),
    "bibtex": ("", each(BIBTEX), "\n\n", "\n"),
    "medline": ("", each(MEDLINE), "\n\n", "\n"),
    "pubmed": ("<PubmedArticleSet>\n", each(PUBMED), "\n", "\n</PubmedArticleSet>\n"),
}


def whole(name):
    before, records, between, after = PLAIN[name]
    return before + between.join(records) + after


def cuts(name, count):
    before, records, between, _ = PLAIN[name]
    rng = random.Random(name)
    while count:
        number = rng.randrange(len(records))
        part = records[number][: rng.randrange(1, len(records[number]))]
        # These are whole records, with an empty abstract or, in a TSV, one that opens with a quote.
        no_abstract = part.rstrip().endswith((f"Title {number + 1},", f"Title {number + 1}\n\\\\"))
        if not (no_abstract or (name == "tsv" and part.endswith(("\t", ",\n")))):
            count -= 1
            yield before + between.join([*records[:number], part])


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(ends, "TAIL_BYTES", 700)
    return tmp_path / "dump"


def take_in(file):
    return list(Intake([file], Corpus(max_unreadable=1), file.with_name("aside")))


@pytest.mark.parametrize("name", PLAIN)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_whole_file_passes_with_or_without_its_last_line_end(file, name, encoding):
    for text in (whole(name), whole(name).rstrip(), whole(name).replace("\n", "\r\n")):
        file.write_bytes(text.encode(encoding))
        ends.check_end(file, Table())
        assert [record.title for record in take_in(file)] == [paper["title"] for paper in PAPERS]


@pytest.mark.parametrize("name", PLAIN)
@pytest.mark.parametrize("padding", ["", "\0" * 3000], ids=["cut", "padded"])
def test_a_file_cut_at_a_random_place_is_refused_whatever_may_be_unreadable(file, name, padding):
    for text in cuts(name, 60):
        file.write_text(text + padding)
        with pytest.raises(UserError, match=r"(?s)dump.*(again|docs/reference/metadata)"):
            take_in(file)
        if len(text) > 300:
            with pytest.raises(UserError, match=r"dump.*(truncated|not well formed)"):
                ends.check_end(file, Table())


@pytest.mark.parametrize("name", PLAIN)
def test_zeros_after_a_whole_record_are_no_end_of_the_file(file, name):
    before, records, between, _ = PLAIN[name]
    file.write_text(before + between.join(records[:30]) + "\n" + "\0" * 9)
    for look in (take_in, lambda file: ends.check_end(file, Table())):
        with pytest.raises(UserError, match=r"truncated|not well formed"):
            look(file)


def zipped(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("papers", content)
    return stream.getvalue()


def tarred(content):
    return tar_bytes({str(n): line for n, line in enumerate(content.splitlines(True))})


def as_parquet(content):
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(list(map(json.loads, content.splitlines()))), stream)
    return stream.getvalue()


def as_xlsx(content):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(list(PAPERS[0]))
    for line in content.splitlines():
        book.active.append(list(json.loads(line).values()))
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        zstd.compress,
        zipped,
        tarred,
        as_parquet,
        as_xlsx,
    ],
)
def test_a_packed_file_cut_at_a_random_place_is_refused(file, pack):
    content = pack(whole("lines").encode())
    file.write_bytes(content)
    assert len(take_in(file)) == len(PAPERS)
    for end in random.Random(0).sample(range(1, len(content.rstrip(b"\0"))), 30):
        for padding in (b"", bytes(len(content))):
            file.write_bytes(content[:end] + padding)
            with pytest.raises(UserError, match="dump"):
                take_in(file)


def test_a_stray_quote_and_rows_without_their_empty_last_cells_are_no_cut(read):
    header = "id,abstract,note\n"
    stray, *rest = read(header + '0801.0001,"Open,x\n0801.0002,Text,x\n0801.0003,Text,x\n')
    assert "quote" in stray.reason and len(rest) == 2
    assert len(read(header + "0801.0001,Text\n0801.0002,Text")) == 2


def test_openalex_citations_cut_inside_a_work_are_refused(file):
    work = json.dumps({"id": "W1", "locations": [], "referenced_works": ["W2"]}) + "\n"
    file.write_text((work * 200)[:-9])
    with pytest.raises(UserError, match="dump is truncated: it ends inside a record, at line 200"):
        read_citations([file])
    with pytest.raises(UserError, match="truncated"):
        ends.check_end(file, None)


def test_check_finds_a_cut_far_beyond_the_records_that_it_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)
    project = Project.create(tmp_path, last=2009)
    project.configure(inputs={"scilit": "dump.json"})
    text = (project / "dump.json").read_text() * 100
    (project / "dump.json").write_text(text[:-50])
    found = {
        f.topic: f.text for f in check_project([], None, False) if f.verdict == Verdict.PROBLEM
    }
    for topic in ("metadata", "scilit"):
        assert f"ends inside a record, at byte {len(text) - 50:,}" in found[topic]
