import json
import zipfile
from xml.etree import ElementTree

import pymupdf
import pytest

from annualbert.chain import publishing
from annualbert.storage.tables import read_csv
from tests.report.browser import assert_whole, look_up, opened
from tests.workflow.project import Project

NAME = "<script>alert(1)</script>"
LABELS = [NAME, "$\\bad{$", "_hidden", "=1+1"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    project = Project.create(folder, last=2009, inputs={"metadata": "own.json"})
    rows = [
        {"id": f"doc{n}", "year": 2008 + n // 12, "abstract": "We study it. " * 9, "label": label}
        for n, label in enumerate(LABELS * 6)
    ]
    (project / "own.json").write_text(json.dumps(rows))
    project.configure(
        corpus={"table": {"columns": {"categories": "label"}, "label_separator": "|"}}
    )
    (project / "results/report/mining").mkdir(parents=True)
    (project / "results/report/mining/stale.svg").touch()
    assert project.run("results/report.html").trained == []
    return project


def test_on_a_phone_labels_stay_text_and_the_data_downloads(project):
    with opened(project / "results/report.html", width=390) as page:
        assert_whole(page)
        assert set(LABELS) <= set(page.locator("#corpus th").all_text_contents())
        assert "entered the vocabulary in 2008" in look_up(page, "Study")[0]
        text = page.inner_text("main")
        assert "Not trained yet: M_2008, M_2009. snakemake results/M_2009 report" in text
        assert "needs a series of 3 years or more" in text and "ScilitBERT" not in text
        with page.expect_download() as download:
            page.click("#papers-by-field .download")
        file = download.value.path()
        assert ",'=1+1," in file.read_text()
        assert read_csv(file).groupby("field")["papers"].sum().to_dict() == dict.fromkeys(LABELS, 6)


def test_each_figure_and_table_is_saved_and_no_earlier_one_stays(project):
    folder = project / "results/report"
    assert not (folder / "mining").exists()
    captions = list(folder.glob("*/*.txt"))
    assert len(captions) == (project / "results/report.html").read_text().count("<figcaption>")
    for caption in captions:
        suffixes = {file.suffix for file in caption.parent.glob(f"{caption.stem}.*")}
        assert suffixes - {".txt", ".csv"} in ({".svg", ".pdf"}, {".tex"}) and ".csv" in suffixes
    figure = folder / "series/papers-by-field.svg"
    drawn = {each.text for each in ElementTree.parse(figure).findall(".//{*}text")}
    assert {*LABELS[1:], NAME[:23] + "…", "Generated data"} <= drawn
    assert "Generated data" in pymupdf.open(figure.with_suffix(".pdf"))[0].get_text()


def test_withdrawing_a_model_withdraws_the_page_and_its_files(project, tmp_path, monkeypatch):
    monkeypatch.chdir(project.copy(tmp_path / "copy").folder)
    publishing.unpublish_model("2009")
    assert not list((tmp_path / "copy/results").glob("report*"))


@pytest.mark.full
def test_snakemakes_own_report_has_the_figures_with_captions_and_categories(project, tmp_path):
    project = project.copy(tmp_path / "copy")
    project.run("results/M_2008", "report")
    assert project.run("report").did_nothing
    assert project.run("--report", "all.zip").trained == []
    with zipfile.ZipFile(project / "all.zip") as archive:
        names, page = archive.namelist(), archive.read("all/report.html").decode()
    assert any(name.endswith("chain.svg") for name in names)
    for text in (
        "The whole report",
        '"series"',
        '"figures"',
        "Fig. 1 of Dong",
        "reads like a paper",
    ):
        assert text in page
    assert "System Message" not in page


def test_a_phone_keeps_the_legend_the_row_names_and_the_way_back_in_sight(project):
    with opened(project / "results/report.html", width=390) as page:
        assert page.locator("#papers-by-field .key li:visible").count() == len(LABELS)
        page.evaluate("document.querySelector('#corpus').closest('details').open = true")
        page.evaluate("document.querySelector('#corpus .scroll').scrollLeft = 300")
        assert page.locator("#corpus td").first.bounding_box()["x"] > 0
        page.fill("#word", "w")
        page.evaluate("scrollBy(0, 600); document.querySelector('#offered .chip').click()")
        assert 0 <= page.locator("#word").bounding_box()["y"] < 300
        page.click(".back")
        assert abs(page.locator("#contents").bounding_box()["y"]) < 5


def test_the_keyboard_can_skip_keeps_its_place_and_tells_downloads_apart(project):
    with opened(project / "results/report.html") as page:
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.evaluate("document.activeElement.id") == "main"
        names = page.locator(".download").all_text_contents()
        assert len(set(names)) == len(names) > 3
        for typed in ("“study,”", "a study", "stüdy"):
            page.fill("#word", typed)
            assert "study" in page.locator("#offered .chip").all_text_contents()
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.evaluate("document.activeElement.id") == "answer"


def test_a_tables_download_is_what_it_shows(project):
    with opened(project / "results/report.html") as page:
        for table in page.locator("figure.table").all():
            (file,) = project.folder.glob(f"results/report/*/{table.get_attribute('id')}.csv")
            header = table.locator("th").all_text_contents()
            assert [name.removeprefix("'") for name in read_csv(file)] == header
            assert len(read_csv(file)) == table.locator("tbody tr").count()
