"""Small inline SVG plots. Colours come from the style sheet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from markupsafe import Markup, escape

LOWEST_PD = 0.0001  # a logarithmic axis needs a floor


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: dict[float, str]
    title: str = ""
    logarithmic: bool = False

    def onto(self, start: float, end: float) -> Callable[[float], float]:
        """From a value to its place between two pixels. A value beyond the axis sits at its end."""
        warp = log10 if self.logarithmic else float
        origin = warp(self.low)
        scale = (end - start) / (warp(self.high) - origin)
        return lambda value: start + (warp(min(max(value, self.low), self.high)) - origin) * scale


@dataclass(frozen=True)
class Series:
    style: str  # a class of the style sheet
    label: str
    x: Sequence[float]
    y: Sequence[float]
    line: bool = True
    dots: bool = False
    ranges: Sequence[tuple[float, float]] = ()


def share_axis(title: str, most: float = 1.0) -> Axis:
    return Axis(0, most, {most * step / 4: f"{most * step / 4:.0%}" for step in range(5)}, title)


def pd_axis(values: Sequence[float], title: str = "") -> Axis:
    """Logarithmic, over the whole powers of ten that hold the values."""
    low = min(floor(log10(max(min(values), LOWEST_PD))), -1)
    high = max(ceil(log10(max(*values, LOWEST_PD))), low + 1)
    ticks = {10.0**power: f"{10.0 ** (power + 2):g}%" for power in range(low, high + 1)}
    return Axis(10.0**low, 10.0**high, ticks, title, logarithmic=True)


def plot(title: str, x: Axis, y: Axis, series: Sequence[Series], width: int = 340, height: int = 270) -> Markup:
    left, right, top, bottom = 56 if y.title else 42, width - 18, 10, height - (38 if x.title else 22)
    across, up = x.onto(left, right), y.onto(bottom, top)
    parts = [f'<svg class="plot" viewBox="0 0 {width} {height}" role="img" aria-label="{escape(title)}">']
    for value, words in y.ticks.items():
        parts.append(f'<path class="rule" d="M{left} {up(value):.1f}H{right}"/>')
        parts.append(_text(left - 6, up(value) + 4, words, "end"))
    parts += [_text(across(value), bottom + 16, words) for value, words in x.ticks.items()]
    parts.append(_text((left + right) / 2, height - 4, x.title))
    parts.append(f'<g transform="rotate(-90)">{_text(-(top + bottom) / 2, 11, y.title)}</g>')
    parts += [_draw(one, across, up) for one in reversed(series)]
    keys = (f'<span><i class="{one.style}"></i>{escape(one.label)}</span>' for one in series if one.label)
    return Markup(f'{"".join(parts)}</svg><div class="legend">{"".join(keys)}</div>')


def trend(pds: Sequence[float], watch: float) -> Markup:
    """PDs over time against the watch threshold. The scale spans a factor of ten or more, so noise looks flat."""
    if len(pds) < 2:
        return Markup()
    low, high = max(min(*pds, watch), LOWEST_PD), max(*pds, watch, LOWEST_PD)
    margin = max(10 * low / high, 1) ** 0.5
    up, step = Axis(low / margin, high * margin, {}, logarithmic=True).onto(31, 3), 78 / (len(pds) - 1)
    points = " ".join(f"{3 + at * step:.0f},{up(value):.0f}" for at, value in enumerate(pds))
    return Markup(
        f'<svg class="trend" viewBox="0 0 84 34" aria-hidden="true"><path d="M0 {up(watch):.0f}H84"/>'
        f'<polyline points="{points}"/><circle cx="81" cy="{up(pds[-1]):.0f}" r="2.5"/></svg>'
    )


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def _draw(series: Series, across: Callable[[float], float], up: Callable[[float], float]) -> str:
    points = [(f"{across(x):.1f}", f"{up(y):.1f}") for x, y in zip(series.x, series.y, strict=True)]
    marks = [
        f'<path stroke-width="1" d="M{x} {up(low):.1f}V{up(high):.1f}"/>'
        for (x, _), (low, high) in zip(points, series.ranges, strict=False)
    ]
    if series.line:
        marks.append(f'<polyline points="{" ".join(map(",".join, points))}"/>')
    if series.dots:
        marks += [f'<circle cx="{x}" cy="{y}" r="3.5"/>' for x, y in points]
    return f'<g class="series {series.style}">{"".join(marks)}</g>'
