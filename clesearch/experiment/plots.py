"""The report's plots, as SVG to put inline. Each is as narrow as a phone, and the page sets them side by side."""

import io
import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from clesearch.experiment.escape import one_line

BLUE, ORANGE, GREY, PALE, INK = "#2f6fad", "#c8581b", "#8b939c", "#dfe3e8", "#1d232a"
_COLOURS = (BLUE, ORANGE, "#1b9e77", "#9a4fb0", "#b8930a", "#d6457f", "#4db2d8", "#70502e")
_MARKERS = (("o", "●"), ("s", "■"), ("^", "▲"), ("D", "◆"), ("v", "▼"))

# Lengths are in points. Margins are set by hand, since a layout engine takes longer than the drawing.
_WIDTH, _HEIGHT, _LINE, _LETTER = 260, 170, 12.5, 4.9
_STYLE = {
    "font.size": 8.5,
    "text.parse_math": False,
    "text.color": INK,
    "svg.fonttype": "none",  # the browser has the fonts for every script
    "svg.hashsalt": "clesearch",  # or ids are random
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#eceef1",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
}


class Bar(NamedTuple):
    label: str
    value: float | None
    published: float | None
    is_baseline: bool
    remark: str
    """Stands in for a missing value."""


def line_style(number: int) -> tuple[str, str]:
    """The colour of a curve, and its marker as a character, for a legend."""
    return _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)][1]


def scores(bars: Sequence[Bar], largest: float, measure: str) -> str:
    with _style():
        figure, axes = _labelled_rows([bar.label for bar in bars], measure)
        colours = [GREY if bar.is_baseline else BLUE for bar in bars]
        axes.hlines(range(len(bars)), 0, [bar.value or 0 for bar in bars], colors=colours, linewidth=7)
        published = {y: bar.published for y, bar in enumerate(bars) if bar.published is not None}
        axes.plot(list(published.values()), list(published), "|", color=INK, markersize=11, markeredgewidth=1.4)
        for y, bar in enumerate(bars):
            if bar.value is None:
                axes.text(0, y, f" {bar.remark}", va="center_baseline", color=GREY, style="italic")
        axes.set_xlim(0, 1.04 * largest or 1)
        return _svg(figure)


def records(rows: Sequence[tuple[str, int, int, int]]) -> str:
    """Each row is a label, then wins, ties and losses."""
    with _style():
        figure, axes = _labelled_rows([row[0] for row in rows], "% of topics")
        won = [100 * wins / (wins + ties + losses) for _, wins, ties, losses in rows]
        not_lost = [100 * (wins + ties) / (wins + ties + losses) for _, wins, ties, losses in rows]
        for ends, colour in (([100.0] * len(rows), ORANGE), (not_lost, PALE), (won, BLUE)):
            axes.hlines(range(len(rows)), 0, ends, colors=colour, linewidth=8)
        axes.set_xlim(0, 100)
        return _svg(figure)


def topic_differences(differences: Sequence[float], largest: float, measure: str) -> str:
    with _style():
        figure, axes = _panel("topics, from largest gain to largest loss", f"difference in {measure}", 125, 18)
        ordered = sorted(differences, reverse=True)
        edges = range(len(ordered) + 1)
        for colour, clip in ((BLUE, max), (ORANGE, min)):
            heights = [clip(value, 0) for value in ordered]
            # One step for each distinct height keeps the file small when there are thousands of topics.
            starts = [x for x in edges[:-1] if x == 0 or round(heights[x], 2) != round(heights[x - 1], 2)]
            steps = [*(heights[x] for x in starts), 0]
            axes.fill_between([*starts, edges[-1]], steps, step="post", color=colour, linewidth=0)
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.set(xlim=(0, len(ordered)), ylim=(-1.05 * (largest or 1), 1.05 * (largest or 1)), xticks=[])
        axes.spines["bottom"].set_visible(False)
        return _svg(figure)


def curves(lines: Mapping[int, Mapping[float, float]], baseline: float | None, measure: str) -> str:
    """`lines` has the values by λ under each curve's number for `line_style`."""
    with _style():
        figure, axes = _panel("λ", measure)
        if baseline is not None:
            axes.axhline(baseline, color=GREY, linestyle="--", linewidth=1)
        for number, values in lines.items():
            x, marker = sorted(values), _MARKERS[number % len(_MARKERS)][0]
            axes.plot(x, [values[at] for at in x], color=line_style(number)[0], marker=marker, ms=3.5, linewidth=1.2)
        axes.set_xlim(-0.03, 1.03)
        return _svg(figure)


def scatter(points: Mapping[str, tuple[float, float]], x_label: str, y_label: str) -> str:
    with _style():
        figure, axes = _panel(x_label, y_label, height=210)
        axes.plot(*zip(*points.values(), strict=True), "o", color=BLUE, markersize=4.5)
        axes.margins(0.15)
        axes.autoscale_view()
        places = [axes.transData.transform(point) for point in points.values()]
        taken = [Bbox.from_bounds(x - 3, y - 3, 6, 6) for x, y in places]
        for (name, point), (x, y) in zip(points.items(), places, strict=True):
            label = _shortened(name)
            box = _free_place(x, y, _LETTER * len(label), taken, axes.bbox)
            taken.append(box)
            edge = box.x0 if box.x0 > x else box.x1
            end = axes.transData.inverted().transform((edge, box.y0 + box.height / 2))
            axes.text(end[0], end[1], label, ha="left" if box.x0 > x else "right", va="center_baseline")
            if not box.y0 < y < box.y1:
                axes.plot(*zip(point, end, strict=True), color=GREY, linewidth=0.6, scalex=False, scaley=False)
        return _svg(figure)


def _free_place(x: float, y: float, width: float, taken: Sequence[Bbox], frame: Bbox) -> Bbox:
    """The nearest place for a label beside a point that covers least."""
    shifts = sorted(range(-60, 61, 6), key=abs)
    boxes = [Bbox.from_bounds(left, y + shift - 5, width, 10) for shift in shifts for left in (x + 5, x - 5 - width)]
    return min(
        boxes,
        key=lambda box: box.count_overlaps(taken) + 2 * sum(not frame.contains(*corner) for corner in box.get_points()),
    )


def _style() -> AbstractContextManager[None]:
    """Ours alone, whatever the user's matplotlibrc says."""
    return matplotlib.style.context(["default", _STYLE])


def _figure(height: float, left: float, bottom: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(_WIDTH / 72, height / 72), dpi=72)
    axes = figure.add_axes((left / _WIDTH, bottom / height, 1 - (left + 10) / _WIDTH, 1 - (bottom + 5) / height))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5 if left < 60 else 4, steps=[1, 2, 2.5, 5, 10]))
    return figure, axes


def _panel(x_label: str, y_label: str, height: float = _HEIGHT, bottom: float = 31) -> tuple[Figure, Axes]:
    figure, axes = _figure(height, 47, bottom)
    figure.text(0.57, 4 / height, one_line(x_label), ha="center")
    figure.text(2 / _WIDTH, (1 + bottom / height) / 2, _shortened(y_label), va="center", rotation=90)
    axes.grid(axis="y")
    return figure, axes


def _labelled_rows(labels: Sequence[str], x_label: str) -> tuple[Figure, Axes]:
    labels = [_shortened(label) for label in labels]
    left, height = _LETTER * max(map(len, labels)) + 10, _LINE * len(labels) + 36
    figure, axes = _figure(height, left, 31)
    figure.text((1 + (left - 10) / _WIDTH) / 2, 4 / height, _shortened(x_label), ha="center")
    for y, label in enumerate(labels):  # as text, because ticks are slow
        axes.text(-0.03, y, label, ha="right", va="center_baseline", transform=axes.get_yaxis_transform())
    axes.set(ylim=(len(labels) - 0.5, -0.5), yticks=[])
    axes.grid(axis="x")
    return figure, axes


def _shortened(text: str) -> str:
    """Cut in the middle, since long names tend to differ at their ends."""
    text = one_line(text)
    return text if len(text) <= 28 else f"{text[:13]}…{text[-14:]}"


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = text.getvalue()
    # Inline, the prologue and namespaces are not needed, and the groups' ids would repeat from plot to plot.
    svg = re.sub(r'<svg [^>]*(viewBox="[^"]*")[^>]*>', r"<svg \1>", svg[svg.index("<svg") :], count=1)
    return re.sub(r"\s*\n\s*", " ", re.sub(r'<g id="[^"]*"', "<g", svg))
