"""The files that an experiment leaves for its reader."""

from pathlib import Path

from clesearch.experiment import tables
from clesearch.experiment.report import as_html
from clesearch.experiment.results import Results
from clesearch.support.staging import staged_file


def write_outputs(results: Results, folder: Path) -> str:
    """Writes tables.md, tables.tex, results.csv and report.html, and returns the tables alone, as Markdown."""
    comparisons = tables.compare_with_baseline(results)
    laid_out = [*tables.score_tables(results, comparisons), *tables.curve_tables(results)]
    _write(folder / "results.csv", tables.as_csv(results, comparisons))
    _write(folder / "tables.md", tables.as_markdown_document(results, laid_out))
    _write(folder / "tables.tex", tables.as_latex(results, laid_out))
    _write(folder / "report.html", as_html(results, comparisons))
    return tables.as_markdown(laid_out)


def _write(path: Path, text: str) -> None:
    with staged_file(path) as stream:
        stream.write(text.encode(errors="replace"))  # a message may quote a file name that is not UTF-8
