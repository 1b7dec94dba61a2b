import csv
import math
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from statistics import fmean

import pytest

from clesearch.experiment import escape
from clesearch.experiment.outputs import write_outputs
from clesearch.experiment.results import Cell, Results, Row
from clesearch.support.spreadsheets import as_text

pytestmark = pytest.mark.filterwarnings("error")

FILES = ["report.html", "results.csv", "tables.md", "tables.tex"]
BASE, A, B, C = Row("lm-un"), Row("agg", "a"), Row("agg", "b"), Row("agg", "c")
ODD = "=1+1 <script>x</script> $\\frac$ a|b *c* _d_ [e](f) 50% #1 & {~^ ``` Ünï слово 語\n\x1b\udcff end"


def cell(pair, row, *values, **fields):
    return Cell(pair, row, fmean(values), {f"t{i}": value for i, value in enumerate(values)}, **fields)


RESULTS = Results(
    "A grid",
    "Made up.",
    "map",
    retrieval=[
        cell("en-de", BASE, 0.3, 0.3, 0.3, published=0.1),
        cell("en-de", A, 0.79, 0.8, 0.81, published=0.7, commands=["make index", "make run"]),
        cell("en-de", B, 0.09, 0.1, 0.11, note="weak space"),
        cell("en-de", C, 0.4, 0.5, 0.6),
        cell("en-fi", BASE, 0.1, 0.1, 0.1, published=0.2),
        cell("en-fi", A, 0.3, 0.4, 0.5),
        Cell("en-fi", B, error="no vectors", published=0.25),
    ],
    lexicon=[Cell("en-de", Row("", space), value) for space, value in {"a": 0.5, "b": 0.2, "c": 0.6}.items()],
    curves=[cell("en-de", Row("hybrid", "a"), value, lambda_=at) for at, value in {1: 0.2, 0: 0.3, 0.5: 0.4}.items()],
    baseline=BASE,
)
ODD_RESULTS = Results(
    ODD,
    ODD,
    ODD,
    retrieval=[
        Cell(ODD, Row(ODD), 0.1, {ODD: 0.1}, note=ODD, commands=[ODD]),
        Cell(ODD, Row("$\\frac$<i>", "語$\\x$"), 0.2, {ODD: 0.2}),
        Cell(ODD, Row("[1] failing"), error=ODD),
    ],
    lexicon=[Cell(ODD, Row("", "語$\\x$"), 0.3)],
    curves=[Cell(ODD, Row(ODD), 0.1, lambda_=0.5)],
    baseline=Row(ODD),
)


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(read(folder, "report.html"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


def read(folder, name):
    return (folder / name).read_text(encoding="utf-8")


def records(folder):
    return list(csv.DictReader(read(folder, "results.csv").splitlines()))


def rows(markdown):
    lines = [line for line in markdown.splitlines() if line.startswith("|")]
    return [[text.strip() for text in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs") / "new"
    write_outputs(RESULTS, folder)
    return folder


@pytest.fixture(scope="module")
def odd_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    write_outputs(ODD_RESULTS, folder)
    return folder


def test_markdown_has_marks_means_published_figures_notes_and_commands(folder):
    text = read(folder, "tables.md")
    assert rows(text)[0] == ["Model", "Space", "en-de", "en-fi", "Mean"]
    assert rows(text)[2:6] == [
        ["lm-un", "", "0.300 (0.100)", "0.100 (0.200)", "0.200 (0.150)"],
        ["agg", "a", "**0.800**▲ (0.700)", "**0.400**▲", "**0.600**"],
        ["agg", "b", "0.100▼ [1]", "failed (0.250) [2]", "–"],
        ["agg", "c", "0.500", "–", "–"],
    ]
    assert rows(text)[-3:] == [["0", "0.300"], ["0.5", "**0.400**"], ["1", "0.200"]]
    assert "- [1] weak space\n- [2] Failed: no vectors" in text
    assert "### agg, a on en-de\n\n```sh\nmake index\nmake run\n```" in text


def test_the_tables_are_returned_and_the_same_results_give_the_same_files(folder, tmp_path):
    printed = write_outputs(RESULTS, tmp_path)
    assert printed in read(folder, "tables.md") and "make run" not in printed
    assert sorted(path.name for path in tmp_path.iterdir()) == FILES
    assert [name for name in FILES if read(tmp_path, name) != read(folder, name)] == []


def test_csv_has_every_cell_and_corrects_within_a_pair(folder):
    lines = records(folder)
    assert [line["kind"] for line in lines] == ["retrieval"] * 7 + ["lexicon"] * 3 + ["curve"] * 3
    assert float(lines[1]["corrected_p"]) == pytest.approx(3 * float(lines[1]["p"]))
    alone = [float(lines[5][key]) for key in ("difference", "p", "corrected_p", "wins", "ties", "losses")]
    assert alone == pytest.approx([0.3, *[1 - math.sqrt(27 / 29)] * 2, 3, 0, 0])
    assert float(lines[2]["difference"]) == pytest.approx(-0.2)
    assert lines[1]["commands"] == "make index && make run"
    assert [lines[6][key] for key in ("value", "published", "p", "error")] == ["", "0.25", "", "no vectors"]
    assert lines[-1]["lambda"] == "0.5"


def test_report_is_self_contained_and_has_every_plot(folder):
    page = Page(folder)
    assert all(link.startswith(("#", "data:")) for link in page.links) and "script" not in page.tags
    assert page.tags.count("svg") == 2 + 1 + 3 + 1  # pairs, curves, wins, lexicon
    assert "ρ = 0.50 over 3 spaces. On en-de." in page.text  # ranks 2 1 3 against 3 1 2
    assert "Largest gain: topic t2 (+0.51)" in page.text
    assert "make index\nmake run" in page.text


def failing(cells, keep=lambda cell: False):
    return [cell if keep(cell) else replace(cell, value=None, by_topic={}, error="broke") for cell in cells]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"retrieval": [], "lexicon": [], "curves": []}, "a list of lambda values"),
        ({"retrieval": [], "curves": []}, "Lexicon induction (MRR)"),
        ({"lexicon": [], "curves": [], "baseline": None}, "test-dictionary"),
        ({kind: failing(getattr(RESULTS, kind)) for kind in ("retrieval", "lexicon", "curves")}, "13 of 13 cells"),
        ({"retrieval": failing(RESULTS.retrieval, lambda cell: cell.row != BASE)}, "No tests on en-de, en-fi"),
        ({"retrieval": [cell("en-de", row, 0, 0) for row in (BASE, A, B, C)]}, "needs three spaces"),
    ],
    ids=["nothing", "lexicon only", "no baseline", "all failed", "baseline failed", "all zero"],
)
def test_sparse_results_still_give_every_file(tmp_path, changes, said):
    assert "▲" not in str(rows(write_outputs(replace(RESULTS, **changes), tmp_path)))
    assert said in Page(tmp_path).text
    assert not any(re.search(r"\b(nan|None)\b", read(tmp_path, name)) for name in FILES)


def test_users_text_stays_text(odd_folder):
    page = Page(odd_folder)
    assert not {"script", "i"} & set(page.tags)
    assert "<script>x</script> $\\frac$" in page.text
    markdown = read(odd_folder, "tables.md")
    assert {len(row) for row in rows(markdown)[:5]} == {3}
    assert "<script" not in markdown.split("````sh")[0]
    assert records(odd_folder)[0]["model"].startswith("'=1+1") and len(records(odd_folder)) == 5
    assert read(odd_folder, "tables.tex").isascii()


@pytest.mark.parametrize(
    ("function", "text", "expected"),
    [
        (escape.markdown, "*a* [b](c) P_10 _d_ <e> &f; g|h", r"\*a\* \[b\](c) P_10 \_d\_ &lt;e> &amp;f; g\|h"),
        (escape.markdown, "1. one\n# 2. two", r"1\. one \# 2. two"),
        (escape.latex, r"50% a_b \x ü λ --y", r"50\% a\_b \textbackslash{}x \"{u} $\lambda$ -{}-y"),
        (as_text, "\t@a\nb", "'@a b"),
    ],
)
def test_escapes(function, text, expected):
    assert function(text) == expected


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_latex_compiles(folder, odd_folder, tmp_path, packages):
    for name, source in (("plain", folder), ("odd", odd_folder)):
        shutil.copy(source / "tables.tex", tmp_path / f"{name}.tex")
    body = r"\begin{document}\input{plain}\input{odd}\end{document}"
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\usepackage{{{packages}}}{body}")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")
