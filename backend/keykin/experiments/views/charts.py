"""Charts as inline SVG. They carry classes and no styles, so they work under a strict content security policy."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from keykin.core.records import METHODS

WIDTH = 500
LINE_CHART_HEIGHT = 270
BAR_HEIGHT, BAR_GAP, GROUP_GAP = 16, 4, 12
LETTER_WIDTH = 6.2

Show = Callable[[float], str]


class Bar(NamedTuple):
    """Neighbours with one `label` form a group. `series` picks the colour; each method has its own."""

    label: str
    value: float
    low: float | None = None
    high: float | None = None
    series: str = ""


class Point(NamedTuple):
    value: float | None
    interval: tuple[float, float] | None = None


def interval_bars(bars: Sequence[Bar], title: str, show: Show) -> Markup:
    """Horizontal bars from zero, each with its interval as a whisker."""
    left = min(14 + LETTER_WIDTH * max((len(bar.label) for bar in bars), default=0), WIDTH * 0.4)
    top = max((max(bar.value, bar.high or 0) for bar in bars), default=0) or 1
    scale = (WIDTH - left - 60) / top
    parts, y = [], 0.0
    for label, members in groupby(bars, lambda bar: bar.label):
        group = list(members)
        height = len(group) * (BAR_HEIGHT + BAR_GAP) - BAR_GAP
        parts.append(_tag("text", label, x=left - 10, y=y + height / 2 + 4.5, text_anchor="end", class_="kk-label"))
        for bar in group:
            middle, end = y + BAR_HEIGHT / 2, left + bar.value * scale
            hint = _tag("title", " ".join(dict.fromkeys(filter(None, (label, bar.series, show(bar.value))))))
            box = {"x": left, "y": y, "width": end - left, "height": BAR_HEIGHT, "rx": 3}
            parts.append(_tag("rect", hint, **box, class_=f"kk-bar {_colour(bar.series)}"))
            if bar.low is not None and bar.high is not None:
                start, end = left + max(bar.low, 0) * scale, left + bar.high * scale
                whisker = f"M{start:.1f} {middle - 4}v8m0 -4H{end:.1f}m0 -4v8"
                parts.append(_tag("path", d=whisker, class_="kk-whisker"))
            parts.append(_tag("text", show(bar.value), x=end + 7, y=middle + 4.5, class_="kk-value"))
            y += BAR_HEIGHT + BAR_GAP
        y += GROUP_GAP
    legend = list(dict.fromkeys(bar.series for bar in bars if bar.series not in ("", bar.label)))
    return _figure(parts, max(y - GROUP_GAP, 1), title, legend)


def lines(series: dict[str, list[Point]], labels: Sequence[str], axis: str, title: str, show: Show) -> Markup:
    """One line a series over evenly spaced labels, with its intervals as a band. An empty label is left out."""
    points = [point for line in series.values() for point in line if point.value is not None]
    highest = max((point.value or 0 for point in points), default=0)
    # One wide band must not flatten every line, so bands are cut off at the top of the chart.
    ticks = _ticks(
        min(max((point.interval[1] for point in points if point.interval), default=highest), 1.5 * highest), highest
    )
    left, right, top, bottom = 50, WIDTH - 22, 10, LINE_CHART_HEIGHT - 44

    def x(position: int) -> float:
        return left + 8 + (right - left - 8) * position / max(len(labels) - 1, 1)

    def y(value: float) -> float:
        return bottom - (bottom - top) * min(value / ticks[-1], 1)

    parts = [_tag("text", axis, x=(left + right) / 2, y=LINE_CHART_HEIGHT - 4, text_anchor="middle")]
    for tick in ticks:
        parts.append(_tag("path", d=f"M{left} {y(tick):.1f}H{right}", class_="kk-grid"))
        parts.append(_tag("text", show(tick), x=left - 7, y=y(tick) + 4, text_anchor="end"))
    parts += [
        _tag("text", label, x=x(at), y=bottom + 19, text_anchor="middle") for at, label in enumerate(labels) if label
    ]
    for name, line in series.items():
        ends = [(x(at), point.interval) for at, point in enumerate(line) if point.interval]
        outline = [(at, y(high)) for at, (_, high) in ends] + [(at, y(low)) for at, (low, _) in reversed(ends)]
        parts.append(_tag("polygon", points=_points(outline), class_=f"kk-band {_colour(name)}"))
    for name, line in series.items():
        known = [(x(at), point.value) for at, point in enumerate(line) if point.value is not None]
        path = _points([(at, y(value)) for at, value in known])
        parts.append(_tag("polyline", points=path, class_=f"kk-line {_colour(name)}"))
        for at, value in known:
            hint = _tag("title", f"{name} {show(value)}")
            parts.append(_tag("circle", hint, cx=at, cy=y(value), r=3, class_=f"kk-dot {_colour(name)}"))
    return _figure(parts, LINE_CHART_HEIGHT, title, list(series))


def _ticks(wanted: float, at_least: float) -> list[float]:
    """Round steps from zero that reach both numbers."""
    top = max(wanted, at_least) or 0.01
    power = 10.0 ** math.floor(math.log10(top / 5))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10, 20) if 5 * power * factor >= top)
    return [step * number for number in range(math.ceil(top / step) + 1)]


def _figure(parts: Sequence[Markup], height: float, title: str, legend: Sequence[str]) -> Markup:
    keys = Markup().join(_tag("span", name, class_=f"kk-key {_colour(name)}") for name in legend)
    svg = _tag("svg", Markup().join(parts), viewBox=f"0 0 {WIDTH} {height:g}", role="img", aria_label=title)
    return _tag("figure", (_tag("figcaption", keys) if legend else Markup()) + svg, class_="kk-chart")


def _colour(series: str) -> str:
    return f"kk-{series}" if series in METHODS else "kk-other"


def _points(points: Sequence[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _tag(name: str, content: str = "", **attributes: str | float) -> Markup:
    """Content and values are escaped unless they are markup already. `text_anchor` becomes `text-anchor`."""
    written = Markup().join(
        Markup(' {}="{}"').format(
            key.rstrip("_").replace("_", "-"), value if isinstance(value, str) else round(value, 1)
        )
        for key, value in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, written, content)
