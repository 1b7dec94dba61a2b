"""A grid's results laid out as tables, and written as Markdown, LaTeX and CSV."""

import csv
import io
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TypeVar

from clesearch.eval.significance import TEST, Comparison, compare
from clesearch.experiment import escape
from clesearch.experiment.results import Cell, Results, Row
from clesearch.support.spreadsheets import as_text

Comparisons = Mapping[tuple[Row, str], Comparison]
"""Of the retrieval cells, by row and pair."""

MARKS = {1: "▲", 0: "", -1: "▼"}
_DIGITS = 3
_MEASURE_NAMES = {"map": "MAP", "recip_rank": "MRR"}

Key = TypeVar("Key", bound=Hashable)
Labels = TypeVar("Labels", bound=tuple[str, ...])


@dataclass(frozen=True)
class Entry:
    """One place in a table. Without a value it is a failed cell, or a gap."""

    value: float | None = None
    published: float | None = None
    failed: bool = False
    best: bool = False
    comparison: Comparison | None = None
    notes: Sequence[int] = ()
    """Positions in the table's notes, from 1."""

    @property
    def text(self) -> str:
        return "failed" if self.failed else "–" if self.value is None else f"{self.value:.{_DIGITS}f}"

    @property
    def published_text(self) -> str:
        return "" if self.published is None else f"({self.published:.{_DIGITS}f})"

    @property
    def verdict(self) -> int:
        return self.comparison.verdict if self.comparison else 0


@dataclass(frozen=True)
class Line:
    labels: Sequence[str]
    entries: Sequence[Entry]
    is_baseline: bool


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    """Over the lines' labels."""
    columns: Sequence[str]
    lines: Sequence[Line]
    notes: Sequence[str]
    legend: str


def grouped(cells: Iterable[Cell], key: Callable[[Cell], Key]) -> dict[Key, list[Cell]]:
    """In order of first appearance."""
    groups: dict[Key, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(key(cell), []).append(cell)
    return groups


def measure_name(results: Results) -> str:
    return _MEASURE_NAMES.get(results.measure, results.measure)


def cell_name(cell: Cell) -> str:
    return f"{cell.row}{'' if cell.lambda_ is None else f', λ = {cell.lambda_:g}'} on {cell.pair}"


def baseline_cells(results: Results) -> dict[str, Cell]:
    """By pair, where the baseline has a value."""
    return {cell.pair: cell for cell in results.retrieval if cell.row == results.baseline and cell.value is not None}


def compare_with_baseline(results: Results) -> Comparisons:
    """The comparisons of one pair are corrected together."""
    comparisons: dict[tuple[Row, str], Comparison] = {}
    for pair, baseline in baseline_cells(results).items():
        systems = {
            (cell.row, pair): cell.by_topic
            for cell in results.retrieval
            if cell.pair == pair and cell is not baseline and cell.value is not None and cell.by_topic
        }
        if baseline.by_topic:
            comparisons |= compare(baseline.by_topic, systems)
    return comparisons


def commands(results: Results) -> dict[str, list[Cell]]:
    """The cells that have commands, under a heading for each kind."""
    kinds = {"Retrieval": results.retrieval, "Lexicon induction": results.lexicon, "λ curves": results.curves}
    return {kind: found for kind, cells in kinds.items() if (found := [cell for cell in cells if cell.commands])}


def score_tables(results: Results, comparisons: Comparisons) -> list[Table]:
    tables = []
    if results.retrieval:
        title = f"Retrieval ({measure_name(results)})"
        headings = ("Model", "Space") if any(cell.row.space for cell in results.retrieval) else ("Model",)
        rows = grouped(results.retrieval, lambda cell: cell.row[: len(headings)])
        tables.append(_table(title, headings, rows, results.retrieval, comparisons, results.baseline))
    if results.lexicon:
        spaces = grouped(results.lexicon, lambda cell: cell.row[1:])
        tables.append(_table("Lexicon induction (MRR)", ("Space",), spaces, results.lexicon, {}, None))
    return tables


def curve_tables(results: Results) -> list[Table]:
    tables = []
    for row, cells in grouped(results.curves, lambda cell: cell.row).items():
        lines = grouped(sorted(cells, key=lambda cell: cell.lambda_ or 0), lambda cell: (f"{cell.lambda_ or 0:g}",))
        tables.append(_table(f"{row} by λ ({measure_name(results)})", ("λ",), lines, cells, {}, None))
    return tables


def _table(
    title: str,
    headings: Sequence[str],
    rows: Mapping[Labels, Sequence[Cell]],
    cells: Sequence[Cell],
    comparisons: Comparisons,
    baseline: Row | None,
) -> Table:
    pairs = list(grouped(cells, lambda cell: cell.pair))
    notes: dict[str, int] = {}  # cells that fail for one reason share a note

    def entry(cell: Cell | None) -> Entry:
        if cell is None:
            return Entry()
        failed = cell.value is None
        texts = [f"Failed: {cell.error or 'no reason was given'}" if failed else None, cell.note]
        numbers = [notes.setdefault(text, len(notes) + 1) for text in texts if text]
        return Entry(cell.value, cell.published, failed, False, comparisons.get((cell.row, cell.pair)), numbers)

    lines = []
    for labels, members in rows.items():
        by_pair = {cell.pair: cell for cell in members}
        entries = [entry(by_pair.get(pair)) for pair in pairs]
        if len(pairs) > 1:
            entries.append(Entry(_mean([e.value for e in entries]), _mean([e.published for e in entries])))
        lines.append(Line(labels, entries, members[0].row == baseline))
    columns = [_with_best(column) for column in zip(*(line.entries for line in lines), strict=True)]
    lines = [replace(line, entries=entries) for line, entries in zip(lines, zip(*columns, strict=True), strict=True)]
    legend = _legend(lines, pairs, comparisons, baseline)
    return Table(title, headings, [*pairs, "Mean"][: len(columns)], lines, list(notes), legend)


def _mean(values: Sequence[float | None]) -> float | None:
    """None unless all are there: means over different pairs can't be compared."""
    present = [value for value in values if value is not None]
    return fmean(present) if len(present) == len(values) else None


def _with_best(column: Sequence[Entry]) -> list[Entry]:
    """Values that print alike are best alike."""
    rivals = [entry for entry in column if entry.value is not None]
    best = max(rivals, key=lambda entry: entry.value or 0).text if len(rivals) > 1 else None
    return [replace(entry, best=entry.text == best) for entry in column]


def _legend(lines: Sequence[Line], pairs: Sequence[str], comparisons: Comparisons, baseline: Row | None) -> str:
    entries = [entry for line in lines for entry in line.entries]
    parts = []
    if any(entry.best for entry in entries):
        parts.append("Bold: the best of its column.")
    if any(entry.published is not None for entry in entries):
        parts.append("In parentheses: the published figure.")
    if comparisons:
        parts.append(f"▲ ▼: significantly better or worse than {baseline} ({TEST} within each pair).")
    if baseline is not None:
        scored = [line.entries for line in lines if line.is_baseline]
        if untested := [pair for i, pair in enumerate(pairs) if not scored or scored[0][i].value is None]:
            parts.append(f"No tests on {', '.join(untested)}: the baseline ({baseline}) has no result there.")
    if any(entry.text == "–" for entry in entries):
        parts.append("–: not run, or no mean because the row lacks a pair.")
    return " ".join(parts)


def as_markdown(tables: Sequence[Table]) -> str:
    return "\n".join(map(_markdown_table, tables)) or "No results.\n"


def _markdown_table(table: Table) -> str:
    head = [escape.markdown(text) for text in (*table.headings, *table.columns)]
    body = [[*map(escape.markdown, line.labels), *map(_markdown_entry, line.entries)] for line in table.lines]
    widths = [max(3, *map(len, column)) for column in zip(head, *body, strict=True)]
    rows = [head, ["-" * width for width in widths], *body]
    grid = "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
    notes = "\n".join(f"- [{number}] {escape.markdown(note)}" for number, note in enumerate(table.notes, 1))
    parts = (f"## {escape.markdown(table.title)}", grid, escape.markdown(table.legend), notes)
    return "\n\n".join(filter(None, parts)) + "\n"


def _markdown_entry(entry: Entry) -> str:
    value = f"**{entry.text}**" if entry.best else entry.text
    notes = f"[{', '.join(map(str, entry.notes))}]" if entry.notes else ""
    return " ".join(filter(None, (value + MARKS[entry.verdict], entry.published_text, notes)))


def as_markdown_document(results: Results, tables: Sequence[Table]) -> str:
    parts = [f"# {escape.markdown(results.title)}", escape.markdown(results.description), as_markdown(tables).rstrip()]
    for kind, cells in commands(results).items():
        parts.append(f"## Commands: {kind}")
        for cell in cells:
            script = "\n".join(cell.commands)
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", script))])
            parts += [f"### {escape.markdown(cell_name(cell))}", f"{fence}sh\n{script}\n{fence}"]
    return "\n\n".join(filter(None, parts)) + "\n"


def as_latex(results: Results, tables: Sequence[Table]) -> str:
    preface = "% Needs \\usepackage{booktabs}. With \\usepackage{graphicx}, a wide table shrinks to fit.\n"
    return "\n".join([preface, *(_latex_table(results.title, table) for table in tables)])


def _latex_table(title: str, table: Table) -> str:
    body = [[*map(escape.latex, line.labels), *map(_latex_entry, line.entries)] for line in table.lines]
    notes = [f"$^{{{number}}}$ {escape.latex(note)}" for number, note in enumerate(table.notes, 1)]
    lines = [
        r"\begin{table}[htbp]",
        rf"\caption{{{escape.latex(': '.join(filter(None, (title, table.title))))}}}",
        r"\smallskip\small\setlength{\tabcolsep}{4pt}",
        rf"\sbox0{{\begin{{tabular}}{{{'l' * (len(table.headings) + len(table.columns))}}}",
        r"\toprule",
        " & ".join(map(escape.latex, (*table.headings, *table.columns))) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in body),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi",
        r"\centerline{\usebox0}",
        r"\smallskip\footnotesize\raggedright",
        *(rf"{text}\par" for text in (escape.latex(table.legend), *notes) if text),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_entry(entry: Entry) -> str:
    text = escape.latex(entry.text)
    value = (rf"\textbf{{{text}}}" if entry.best else text) + escape.latex(MARKS[entry.verdict])
    notes = f"$^{{{','.join(map(str, entry.notes))}}}$" if entry.notes else ""
    return value + notes + (rf" {{\scriptsize {entry.published_text}}}" if entry.published_text else "")


def as_csv(results: Results, comparisons: Comparisons) -> str:
    """One line a cell, with values in full. Only retrieval cells are compared with the baseline."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    identity = ("kind", "pair", "model", "space", "lambda", "measure")
    writer.writerow((*identity, "value", "published", "baseline", *Comparison._fields, "error", "note", "commands"))
    for kind, cells in (("retrieval", results.retrieval), ("lexicon", results.lexicon), ("curve", results.curves)):
        measure = "mrr" if kind == "lexicon" else results.measure
        for cell in cells:
            test = comparisons.get((cell.row, cell.pair)) if kind == "retrieval" else None
            against = (str(results.baseline), *test) if test else (None,) * (1 + len(Comparison._fields))
            fields = (kind, cell.pair, *cell.row, cell.lambda_, measure, cell.value, cell.published, *against)
            remarks = (cell.error, cell.note, " && ".join(cell.commands))
            writer.writerow(as_text(f) if isinstance(f, str) else f for f in (*fields, *remarks))
    return text.getvalue()
