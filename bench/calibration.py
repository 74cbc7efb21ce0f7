"""How often forecasts came true, as SVG."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from plot import COLOURS, label

SIDE, TOP, LEFTS = 280, 56, (64, 424)
DECADES = 6
MIDDLE, END = ' text-anchor="middle"', ' text-anchor="end"'


@dataclass(frozen=True)
class Bin:
    forecasts: int
    predicted: float
    observed: float


def axes(left: int, name: str, ticks: list[str]) -> Iterator[str]:
    yield label(left, TOP - 10, name, ' font-weight="bold"')
    for index, tick in enumerate(ticks):
        y = TOP + SIDE * (1 - index / (len(ticks) - 1))
        yield f'<path d="M{left} {y:.1f}h{SIDE}" stroke="#ddd"/>'
        yield label(left - 6, y + 4, tick, END)
    for percent in range(0, 101, 20):
        yield label(left + SIDE * percent / 100, TOP + SIDE + 16, f"{percent}%", MIDDLE)
    yield label(left + SIDE / 2, TOP + SIDE + 34, "Predicted probability", MIDDLE)


def curve(left: int, points: list[tuple[float, float]], colour: str) -> Iterator[str]:
    """The points are shares of the axes."""
    places = [(left + SIDE * x, TOP + SIDE * (1 - y)) for x, y in points]
    joined = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
    yield f'<polyline points="{joined}" stroke="{colour}" stroke-width="2" fill="none"/>'
    for x, y in places:
        yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>'


def draw(title: str, curves: dict[str, list[Bin]]) -> str:
    width, height = LEFTS[1] + SIDE + 28, TOP + SIDE + 46
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
        f' height="{height}" font-size="12" font-family="sans-serif">',
        f"<title>{escape(title)}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        label(12, 22, title, ' font-size="15"'),
        *axes(LEFTS[0], "Share that came true", [f"{percent}%" for percent in range(0, 101, 20)]),
        *axes(LEFTS[1], "Forecasts", ["1", "10", "100", "1k", "10k", "100k", "1M"]),
        f'<path d="M{LEFTS[0]} {TOP + SIDE}l{SIDE} -{SIDE}" stroke="#555" stroke-dasharray="4"/>',
    ]
    for index, ((name, bins), colour) in enumerate(zip(curves.items(), reversed(COLOURS))):
        counts = [(one.predicted, min(math.log10(one.forecasts) / DECADES, 1)) for one in bins]
        parts += curve(LEFTS[0], [(one.predicted, one.observed) for one in bins], colour)
        parts += curve(LEFTS[1], counts, colour)
        y = TOP + 14 + 16 * index
        parts.append(f'<path d="M{LEFTS[0] + 8} {y}h18" stroke="{colour}" stroke-width="3"/>')
        parts.append(label(LEFTS[0] + 32, y + 4, name))
    return "\n".join([*parts, "</svg>\n"])
