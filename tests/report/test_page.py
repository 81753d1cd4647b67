import json
import re
from base64 import b64decode
from xml.etree import ElementTree

from tests.workflow.project import Project


def test_labels_stay_text_and_the_report_trains_nothing(tmp_path):
    project = Project.create(tmp_path, last=2009, inputs={"metadata": "own.json"})
    labels = ["<script>a()</script>", "$\\bad{$", "_hidden"]
    rows = [
        {"id": f"doc{n}", "year": 2008 + n % 2, "abstract": "We study it. " * 9, "label": label}
        for n, label in enumerate(labels * 6)
    ]
    (project / "own.json").write_text(json.dumps(rows))
    project.configure(
        corpus={"table": {"columns": {"categories": "label"}, "label_separator": "|"}}
    )
    assert project.run("results/report.html").trained == []

    page = (project / "results/report.html").read_text()
    assert "<script" not in page and "&lt;script&gt;a()" in page and "_hidden" in page
    assert "Not trained yet: M_2008, M_2009, M_all" in page
    assert not re.findall(r'(?:src|href)="(?!data:|#)', page)
    for image in re.findall(r'base64,([^"]+)', page):
        tags = {element.tag for element in ElementTree.fromstring(b64decode(image)).iter()}
        assert not any(tag.endswith("script") for tag in tags)
