"""One self-contained HTML page of a grid's tables and plots."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from statistics import fmean
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from scipy.stats import spearmanr

from clesearch.eval.significance import differences, format_p
from clesearch.experiment import plots, tables
from clesearch.experiment.results import Cell, Results, Row
from clesearch.experiment.tables import Comparisons, baseline_cells, grouped, measure_name

_Points = Mapping[str, tuple[float, float]]
"""Lexicon MRR and retrieval score, by space."""


class Plot(NamedTuple):
    title: str
    svg: str
    caption: str = ""


def as_html(results: Results, comparisons: Comparisons) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string((files(__package__) / "report.html.jinja").read_text(encoding="utf-8"))
    curve_rows = list(grouped(_scored(results.curves), lambda cell: cell.row))
    cells = [*results.retrieval, *results.lexicon, *results.curves]
    return template.render(
        results=results,
        measure=measure_name(results),
        total=len(cells),
        failed=len(cells) - len(_scored(cells)),
        score_tables=tables.score_tables(results, comparisons),
        curve_tables=tables.curve_tables(results),
        by_pair=_by_pair(results),
        curves=_curves(results, curve_rows),
        curve_legend=[(row, *plots.line_style(number)) for number, row in enumerate(curve_rows)],
        has_baseline=bool(baseline_cells(results)),
        wins=_wins(results, comparisons),
        lexicon=_lexicon_against_retrieval(results),
        commands={kind: grouped(found, lambda cell: cell.row) for kind, found in tables.commands(results).items()},
        cell_name=tables.cell_name,
        format_p=format_p,
        marks=tables.MARKS,
    )


def _scored(cells: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.value is not None]


def _by_pair(results: Results) -> list[Plot]:
    rows = list(grouped(results.retrieval, lambda cell: cell.row))
    largest = max((max(cell.value or 0, cell.published or 0) for cell in results.retrieval), default=0)
    panels = []
    for pair, cells in grouped(results.retrieval, lambda cell: cell.pair).items():
        if _scored(cells):
            by_row = {cell.row: cell for cell in cells}
            bars = [
                plots.Bar(str(row), cell.value, cell.published, row == results.baseline, "failed")
                if (cell := by_row.get(row))
                else plots.Bar(str(row), None, None, False, "not run")
                for row in rows
            ]
            panels.append(Plot(pair, plots.scores(bars, largest, measure_name(results))))
    return panels


def _curves(results: Results, rows: Sequence[Row]) -> list[Plot]:
    baselines = {pair: cell.value for pair, cell in baseline_cells(results).items()}
    panels = []
    for pair, cells in grouped(_scored(results.curves), lambda cell: cell.pair).items():
        lines = {
            rows.index(row): {cell.lambda_ or 0: cell.value or 0 for cell in points}
            for row, points in grouped(cells, lambda cell: cell.row).items()
        }
        best = max(cells, key=lambda cell: cell.value or 0)
        caption = f"Highest: {best.value:.3f} at λ = {best.lambda_ or 0:g} ({best.row})."
        panels.append(Plot(pair, plots.curves(lines, baselines.get(pair), measure_name(results)), caption))
    return panels


def _wins(results: Results, comparisons: Comparisons) -> list[Plot]:
    """Every row over all pairs, and then each pair's best row topic by topic."""
    tested = [cell for cell in results.retrieval if (cell.row, cell.pair) in comparisons]
    if not tested:
        return []
    totals = []
    for row, cells in grouped(tested, lambda cell: cell.row).items():
        tests = [comparisons[row, cell.pair] for cell in cells]
        totals.append((str(row), sum(t.wins for t in tests), sum(t.ties for t in tests), sum(t.losses for t in tests)))
    panels = [
        Plot("Every row", plots.records(totals), "Topics won, tied and lost, over the pairs where a row was tested.")
    ]

    baselines = baseline_cells(results)
    best = [max(cells, key=lambda cell: cell.value or 0) for cells in grouped(tested, lambda cell: cell.pair).values()]
    changes = [differences(baselines[cell.pair].by_topic, cell.by_topic) for cell in best]
    largest = max(abs(value) for by_topic in changes for value in by_topic.values())
    for cell, by_topic in zip(best, changes, strict=True):
        test = comparisons[cell.row, cell.pair]
        caption = f"Won {test.wins}, tied {test.ties}, lost {test.losses}."
        for name, count, extreme in (("gain", test.wins, max), ("loss", test.losses, min)):
            if count:
                topic = extreme(by_topic, key=by_topic.__getitem__)
                caption += f" Largest {name}: topic {topic} ({by_topic[topic]:+.2f})."
        svg = plots.topic_differences(list(by_topic.values()), largest, measure_name(results))
        panels.append(Plot(f"{cell.pair}: {cell.row}", svg, caption))
    return panels


def _lexicon_against_retrieval(results: Results) -> list[Plot]:
    mrr = {(cell.pair, cell.row.space): cell.value or 0 for cell in _scored(results.lexicon) if cell.is_comparable}
    both = [cell for cell in _scored(results.retrieval) if (cell.pair, cell.row.space) in mrr]
    panels = []
    for model, cells in grouped(both, lambda cell: cell.row.model).items():
        by_pair = {
            pair: {cell.row.space: (mrr[pair, cell.row.space], cell.value or 0) for cell in members}
            for pair, members in grouped(cells, lambda cell: cell.pair).items()
        }
        spaces, pairs = _complete_block(by_pair)
        points = {
            space: (fmean(by_pair[pair][space][0] for pair in pairs), fmean(by_pair[pair][space][1] for pair in pairs))
            for space in spaces
        }
        which = f"{len(pairs)} pairs" if len(pairs) == len(by_pair) > 3 else ", ".join(pairs)
        caption = f"{_correlation(points)} {'Means over' if len(pairs) > 1 else 'On'} {which}."
        if left_out := [space for space in grouped(cells, lambda cell: cell.row.space) if space not in spaces]:
            caption += f" Left out for lacking a pair: {', '.join(left_out)}."
        panels.append(Plot(model, plots.scatter(points, "lexicon MRR", f"retrieval {measure_name(results)}"), caption))
    return panels


def _complete_block(by_pair: Mapping[str, _Points]) -> tuple[list[str], list[str]]:
    """Spaces, and the pairs that have them all, so that every mean is over the same pairs.

    Of the sets of spaces that some pair has, it takes the one that keeps most cells, and three spaces if it can.
    """
    blocks = [
        (list(spaces), [pair for pair, points in by_pair.items() if points.keys() >= spaces.keys()])
        for spaces in by_pair.values()
    ]
    return max(blocks, key=lambda block: (len(block[0]) >= 3, len(block[0]) * len(block[1])))


def _correlation(points: _Points) -> str:
    x, y = zip(*points.values(), strict=True)
    if len(points) < 3 or len(set(x)) == 1 or len(set(y)) == 1:
        return "A rank correlation needs three spaces whose scores differ."
    return f"Spearman’s ρ = {spearmanr(x, y).statistic:.2f} over {len(points)} spaces."
