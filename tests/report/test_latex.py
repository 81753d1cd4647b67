import shutil
import subprocess

import pytest
from lxml import etree

from annualbert.report.latex import HEADING, as_latex
from annualbert.report.section import Caption, Table

TEXTS = [r"\input{other}", "[UNK] 5% & $x_1$ #2", "* <b>a--b</b>", "Poincaré ± ×", "a " * 40 + "z"]


def document(folder, rows):
    table = Table(Caption("own", "", ""), ["[a]", "M_2020"], rows)
    preamble = HEADING.removeprefix("% Needs ").removesuffix(".").replace(" and ", "")
    body = as_latex(table, TEXTS[1] + "\n\n\0}")
    text = f"\\documentclass{{article}}{preamble}\n\\begin{{document}}\n{body}\\end{{document}}\n"
    (folder / "table.tex").write_text(text, encoding="utf-8")


def run(folder, program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    command = [program, *arguments, "table.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace", timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.mark.parametrize("copies", [1, 20], ids=["float", "over several pages"])
def test_a_table_of_any_text_compiles(tmp_path, copies):
    document(tmp_path, [[text[:20], text] for text in TEXTS] * copies)
    run(tmp_path, "pdflatex", "-halt-on-error", "-interaction=batchmode", "-draftmode")
    assert "Overfull" not in (tmp_path / "table.log").read_text(errors="replace")


@pytest.mark.full
def test_latexml_reads_back_the_text_that_went_in(tmp_path):
    document(tmp_path, [[text[:20], 1000] for text in TEXTS[:3]])
    assert "Error" not in run(tmp_path, "latexml", "--dest=table.xml").stderr
    cells = ["".join(c.itertext()) for c in etree.parse(tmp_path / "table.xml").iter("{*}td")]
    written = ["[a]", "M_2020", *(cell for text in TEXTS[:3] for cell in (text, "1,000"))]
    assert ["".join(cell.split()) for cell in cells] == [text.replace(" ", "") for text in written]
